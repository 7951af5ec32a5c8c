import pytest

from tests.alerts.delivery.world import SILENCE
from tocsin.alerts.delivery import areas, desk
from tocsin.alerts.delivery.wording import CAVEAT
from tocsin.alerts.incident import AREA_SILENT, Change, Kind, Severity, Verdict
from tocsin.weeks import HOUR_MS


def test_filters(world, receiver):
    wishes = {
        "/all": {},
        "/strikes": {"signals": ("airstrike",), "feed_alerts": False},
        "/warnings": {"signals": ("warnings",), "feed_alerts": False},
        "/high": {"severity": Severity.HIGH},
        "/syria": {"area": areas.countries(["Syria"]), "signals": ("hate",), "severity": Severity.HIGH},
    }
    for path, wish in wishes.items():
        world.subscribe(path, **wish)
    world.raise_(id="shots")
    world.raise_(id="raid", signals=("violence", "airstrike"), severity=Severity.HIGH)
    world.raise_(id="hate", kind=Kind.WARNING, signal="hate")
    world.raise_(id="source", **SILENCE)
    world.raise_(id="paris", kind=Kind.FEED, signal=AREA_SILENT)
    world.raise_(id="scanned", live=False)
    world.deliver()
    assert {path: [one.json["data"]["incident"]["id"] for one in receiver.on(path)] for path in wishes} == {
        "/all": ["shots", "raid", "hate", "source", "paris"],
        "/strikes": ["raid"],
        "/warnings": ["hate"],
        "/high": ["raid", "source", "paris"],
        "/syria": ["source"],
    }


def test_who_was_told_hears_the_rest_and_nobody_else_does(world, receiver):
    world.subscribe("/france", area=areas.countries(["FR"]))
    world.subscribe("/medium", severity=Severity.MEDIUM)
    world.subscribe("/high", severity=Severity.HIGH)
    raised = world.raise_()
    moved = world.change(raised, Change.ESCALATED, severity=Severity.MEDIUM, country="BE")
    world.deliver()
    world.change(moved, Change.RETRACTED, verdict=Verdict.RETRACTED)
    world.subscribe("/newcomer")
    world.deliver()
    assert receiver.types("/france") == ["report.new", "report.update", "report.cancel"]
    assert receiver.types("/medium") == ["report.new", "report.cancel"]
    assert "Escalated" not in receiver.on("/medium")[0].json["data"]["title"]
    assert receiver.on("/high") == receiver.on("/newcomer") == []
    assert len(world.statuses()) == 5


@pytest.mark.parametrize("change", list(Change))
def test_every_change_has_its_words(world, receiver, change):
    world.subscribe()
    raised = world.raise_()
    world.deliver()
    world.change(raised, change)
    world.deliver()
    first, second = (request.json["data"] for request in receiver.requests)
    assert second["change"] == change
    assert second["title"].partition(". ")[2] == first["title"]


def test_a_retraction_can_be_taken_back_after_the_close(world, receiver):
    world.subscribe()
    current = world.raise_()
    for change in (Change.CLOSED, Change.RETRACTED, Change.VERIFIED):
        world.deliver()
        current = world.change(current, change)
    world.deliver()
    assert receiver.types() == ["report.new", "report.update", "report.cancel", "report.new"]


def test_a_newcomer_hears_once_of_what_is_open_and_then_of_its_end(world, receiver):
    long_ago = dict.fromkeys(("raised_ms", "updated_ms", "since_ms", "until_ms"), world.now() - 100 * HOUR_MS)
    crisis = world.raise_(id="crisis", **long_ago)
    world.raise_(id="feed", **SILENCE)
    world.change(world.raise_(), Change.CLOSED)
    for fields in ({"country": "BE"}, {"live": False}, {"verdict": Verdict.DISMISSED}, {"verdict": Verdict.RETRACTED}):
        world.raise_(**fields)
    world.subscribe(area=areas.countries(["FR"]))
    world.deliver()
    assert sorted(request.json["data"]["title"] for request in receiver.requests) == [
        "Already open. Feed silent: bluesky (low severity)",
        "Already open. Unverified reports of violence: Paris, FR (low severity)",
    ]
    world.change(crisis, Change.RETRACTED)
    world.deliver()
    assert sorted(receiver.types()) == ["feed.new", "report.cancel", "report.new"]


def test_news_that_breaks_while_a_subscription_is_being_made(world, receiver, monkeypatch):
    false, read = [world.raise_(id="false")], desk.already_open

    def overtaken(*args):
        entries = read(*args)
        if false:
            world.change(false.pop(), Change.WITHDRAWN)
            world.raise_(id="true")
            world.fan_out()
        return entries

    monkeypatch.setattr(desk, "already_open", overtaken)
    world.subscribe()
    world.deliver()
    assert [request.json["data"]["incident"]["id"] for request in receiver.requests] == ["true"]


def test_what_reopens_after_a_cancel_is_new(world, receiver):
    world.subscribe()
    current = world.raise_()
    for change in (Change.WITHDRAWN, Change.REOPENED, Change.CLOSED, Change.REOPENED):
        world.deliver()
        current = world.change(current, change)
    world.deliver()
    assert [kind.removeprefix("report.") for kind in receiver.types()] == ["new", "cancel", "new", "update", "update"]
    assert "no all-clear" in receiver.requests[3].json["data"]["text"]


def test_an_alert_cancelled_before_it_got_through_is_never_sent(world, receiver):
    world.subscribe()
    receiver.status = 503
    raised = world.raise_()
    world.deliver()
    receiver.status = 200
    world.change(raised, Change.RETRACTED)
    world.deliver(after_s=2)
    assert (len(receiver.requests), world.statuses()) == (1, ["skipped", "skipped"])


@pytest.mark.parametrize("status", [None, 504])
def test_an_alert_that_may_have_arrived_gets_its_cancel(world, receiver, status):
    world.subscribe()
    receiver.status = status
    raised = world.raise_()
    world.deliver()
    receiver.status = 200
    world.change(raised, Change.RETRACTED)
    world.deliver(after_s=2)
    assert receiver.types() == ["report.new", "report.new", "report.cancel"]
    assert [request.json["data"]["superseded"] for request in receiver.requests] == [False, True, False]


@pytest.mark.parametrize(("change", "heard"), [(Change.ESCALATED, ["report.new"]), (Change.RETRACTED, [])])
def test_after_an_alert_was_given_up(world, receiver, change, heard):
    world.subscribe()
    raised = world.raise_()
    world.deliver(after_s=73 * 3600)
    world.change(raised, change)
    world.deliver(after_s=-73 * 3600)
    assert receiver.types() == heard


def test_reports_warnings_and_silences_read_differently(world, receiver):
    world.subscribe()
    world.change(world.raise_(), Change.VERIFIED, verdict=Verdict.CONFIRMED)
    world.raise_(kind=Kind.WARNING, signal="threat")
    world.change(world.raise_(**SILENCE), Change.CLOSED)
    world.deliver()
    assert [(request.json["type"], request.json["data"]["title"]) for request in receiver.requests] == [
        ("report.new", "Unverified reports of violence: Paris, FR (low severity)"),
        ("report.update", "Update. Officer-confirmed reports of violence: Paris, FR (low severity)"),
        ("warning.new", "Warning sign, threats online: Paris, FR (low severity)"),
        ("feed.new", "Feed silent: bluesky (low severity)"),
        ("feed.update", "Feed posting again: bluesky"),
    ]
    assert all(CAVEAT in one.json["data"]["text"] and one.id in one.json["data"]["text"] for one in receiver.requests)
