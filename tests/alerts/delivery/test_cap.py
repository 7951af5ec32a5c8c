import re
from datetime import datetime
from xml.etree import ElementTree

from tests.alerts.delivery.world import SILENCE
from tocsin.alerts.delivery import cap
from tocsin.alerts.delivery.subscription import Webhook
from tocsin.alerts.incident import Change, Kind, Severity


def read(body):
    return {element.tag.removeprefix(f"{{{cap.NAMESPACE}}}"): element.text for element in ElementTree.XML(body).iter()}


def reference(alert):
    return ",".join(alert[name] for name in ("sender", "identifier", "sent"))


def test_references_name_only_what_this_subscriber_got(world, receiver):
    subscription = world.subscribe(Webhook(receiver.url, cap=True), severity=Severity.MEDIUM)
    current = world.raise_(place="<A & B>\x00\ufffe")
    for change in (Change.ESCALATED, Change.CONFIRMED, Change.RETRACTED):
        current = world.change(current, change, severity=Severity.HIGH)
        world.deliver(after_s=5)
    alert, update, cancel = (read(one.verified(subscription.channel.secret).body) for one in receiver.requests)
    assert [one["msgType"] for one in (alert, update, cancel)] == ["Alert", "Update", "Cancel"]
    assert "references" not in alert
    assert update["references"] == reference(alert)
    assert cancel["references"] == f"{reference(alert)} {reference(update)}"
    assert alert["identifier"] == receiver.requests[0].id
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d-00:00", alert["sent"])
    assert (alert["areaDesc"], alert["circle"], alert["certainty"]) == ("<A & B>, FR", "48.8750,2.3250 4.0", "Possible")
    lives = (datetime.fromisoformat(one["expires"]) - datetime.fromisoformat(one["sent"]) for one in (update, cancel))
    assert [life.days for life in lives] == [8, 1]
    order = "alert identifier sender sent status msgType scope restriction note references incidents info language"
    assert " ".join(cancel).startswith(f"{order} category event responseType urgency severity certainty expires")


def test_only_a_fresh_report_is_urgent_and_a_test_is_no_alert(world, receiver):
    world.raise_(raised_ms=world.now() - 86_400_000)
    subscription = world.subscribe(Webhook(receiver.url, cap=True))
    for fields in ({}, {"updated_ms": world.now() - 3_600_000}, {"kind": Kind.WARNING, "signal": "hate"}, SILENCE):
        world.raise_(**fields)
    world.deliver()
    world.desk.test(subscription.id)
    alerts = [read(request.body) for request in receiver.requests]
    assert [alert["urgency"] for alert in alerts] == ["Unknown", "Immediate"] + ["Unknown"] * 4
    assert [alert["status"] for alert in alerts] == ["Actual"] * 5 + ["Test"]
