import json
from contextlib import ExitStack
from xml.etree import ElementTree

from msgspec.structs import replace

from tests.alerts.delivery.world import SILENCE, incident
from tests.support import wait_for
from tests.web.api.served import attack
from tocsin.alerts import register
from tocsin.alerts.delivery.cap import NAMESPACE
from tocsin.alerts.incident import Change, Severity
from tocsin.store import incidents
from tocsin.web.slots import Slots


def events(text):
    return [dict(line.split(": ", 1) for line in block.splitlines()) for block in text.strip().split("\n\n")]


def cap_feed(web):
    alerts = ElementTree.XML(web.get("/cap").encode()).iter(f"{{{NAMESPACE}}}alert")
    return [{part.tag.partition("}")[2]: part.text for part in alert.iter()} for alert in alerts]


def test_pages_neither_skip_nor_repeat_while_alerts_arrive(web):
    ids = {register.save(web.store, incident(1_500_000_000_000 + n // 3)).id for n in range(7)}
    seen, page = [], {"next": ""}
    while page["next"] is not None:
        page = web.get("/alerts", limit=2, cursor=page["next"])
        seen += [one["id"] for one in page["items"]]
        register.save(web.store, incident(severity=Severity.HIGH, country="SY"))
    assert sorted(seen) == sorted(ids)
    for wanted in ({"severity": "medium"}, {"country": ["sy", "IQ"], "verdict": "none"}, {"from": "2020-01-01"}):
        assert len(web.get("/alerts", **wanted)["items"]) == 4
    web.get("/alerts", 422, cursor="nonsense")


def test_a_filter_finds_what_it_names_or_is_refused(web):
    register.save(web.store, incident(1_447_455_600_000))
    register.save(web.store, incident(place="Suva", country="FJ", lat=-18.1, lon=178.4))
    register.save(web.store, incident(**SILENCE))
    for wanted, place in (
        ({"country": "France,IQ"}, "Paris"),
        ({"week": "2015-11-13", "signal": "violence"}, "Paris"),
        ({"bbox": "2,48,3,49"}, "Paris"),
        ({"bbox": "170,-30,-170,60"}, "Suva"),
    ):
        assert [one["place"] for one in web.get("/alerts", **wanted)["items"]] == [place]
    assert web.get("/alerts", week="2015-W46", to="2015-11-12")["items"] == []
    assert "Narnia" in web.get("/alerts", 422, country="Narnia")["detail"]
    assert "violence" in web.get("/cap", 422, signal="violense")["detail"]


def test_a_wrong_route_or_method_points_to_the_schema(web):
    assert "/api/v1/openapi.json" in web.get("/alert", 404)["detail"]
    assert "/api/v1/openapi.json" in web.get("/posts", 405)["detail"]


def test_an_alert_has_its_series_and_takes_verdicts(web):
    alert, silent = attack(web.store), register.save(web.store, incident(**SILENCE))
    assert web.get(f"/alerts/{alert.id}/series")["points"][-1]["start"] == "2015-11-13T21:00:00Z"
    assert web.get(f"/alerts/{silent.id}/series")["points"] == web.get(f"/alerts/{silent.id}/evidence")["items"] == []
    assert web.post(f"/alerts/{alert.id}/triage", {"verdict": "confirmed"})["verdict"] == "confirmed"
    assert "already confirmed" in web.post(f"/alerts/{alert.id}/triage", {"verdict": "dismissed"}, 422)["detail"]
    assert "Content-Type" in web.post(f"/alerts/{alert.id}/triage", status=422, data={"verdict": "x"})["detail"]
    web.post("/alerts/none/triage", {"verdict": "confirmed"}, 404)


def test_the_cap_feed_cancels_what_it_announced_and_keeps_names_as_text(web):
    old = register.save(web.store, incident(1_500_000_000_000, place="<A & B>\x00"), Change.RAISED)
    drill = register.save(web.store, incident(1_600_000_000_000, exercise=True), Change.RAISED)
    exercise, first = cap_feed(web)
    assert (exercise["status"], first["status"], first["areaDesc"]) == ("Exercise", "Actual", "<A & B>, FR")
    for one in (old, drill):
        web.post(f"/alerts/{one.id}/triage", {"verdict": "retracted"})
    (cancel,) = cap_feed(web)
    assert (cancel["msgType"], cancel["references"]) == ("Cancel", f"tocsin,{first['identifier']},{first['sent']}")
    assert cancel["identifier"] in web.get(f"/alerts/{old.id}/cap")


def test_events_arrive_live_and_resume(web):
    with web.http.stream("GET", "/api/v1/events") as stream:
        lines = stream.iter_lines()
        blocks = (events("\n".join(iter(lines.__next__, "")))[0] for _ in range(2))
        assert next(blocks)["event"] == "ready"
        alert = register.save(web.store, incident())
        live = next(blocks)
    assert json.loads(live["data"]) == web.get(f"/alerts/{alert.id}")
    alert = register.save(web.store, replace(alert, severity=Severity.HIGH))
    gone = register.save(web.store, incident())
    incidents.remove(web.store, gone.id, gone.revision)
    missed = events(web.get("/events", headers={"Last-Event-ID": live["id"]}, seconds=0))
    assert [one["event"] for one in missed] == ["ready", "alert", "removed", "removed"]
    assert json.loads(missed[1]["data"])["severity"] == "high"
    assert events(web.get("/events", after="1-1", seconds=0)) == [
        {"event": "reset", "data": "{}", "id": missed[-1]["id"]}
    ]


def test_streams_are_bounded_and_a_closed_one_frees_its_place(web):
    object.__setattr__(web.site, "streams", Slots(2, "event streams"))
    with ExitStack() as stack:
        streams = [stack.enter_context(web.http.stream("GET", "/api/v1/events")) for _ in range(3)]
        assert [one.status_code for one in streams] == [200, 200, 429]
    wait_for(lambda: web.http.get("/api/v1/events?seconds=0").status_code == 200)


def test_a_subscription_works_and_shows_no_secret_back(web, receiver):
    square = {"type": "Polygon", "coordinates": [[[2, 48], [3, 48], [3, 49], [2, 49], [2, 48]]]}
    channel = {"type": "webhook", "url": f"{receiver.url}/hook/hunter2"}
    attack(web.store)
    made = web.post("/subscriptions", {"channel": channel, "area": {"type": "polygons", "geojson": square}}, 201)
    path = f"/subscriptions/{made['id']}"
    assert web.post(f"{path}/test") == {"delivered": True, "problem": ""}
    assert receiver.requests[0].verified(made["secret"]).json["type"] == "test"
    assert web.get(f"{path}/notifications")["items"][0]["place"] == "Paris"
    again = {"channel": channel | {"secret": made["secret"]}, "area": made["area"], "digest": {"hour": 6}}
    shown = [web.post("/subscriptions", again, 201), web.post("/subscriptions", again | {"name": 1}, 422)]
    shown += [web.post("/subscriptions", {"channel": channel | {"type": "x"}}, 422)]
    shown += [web.get(one) for one in (path, "/subscriptions", "/audit")]
    assert not [secret for secret in ("hunter2", made["secret"]) if secret in str(shown)]
    web.call("DELETE", path, 204)
    web.get(path, 404)


def test_a_webhook_may_not_aim_at_this_machine_by_default(web, receiver, monkeypatch):
    monkeypatch.delenv("TOCSIN_API_ALLOW_NETWORKS")
    web.restart()
    refusal = web.post("/subscriptions", {"channel": {"type": "webhook", "url": receiver.url}}, 422)
    assert "TOCSIN_API_ALLOW_NETWORKS" in refusal["detail"]
