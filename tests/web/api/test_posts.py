import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.streams.collectors.servers import skeet
from tests.support import MODEL, scored, stored_posts, write
from tests.web.api.served import post
from tocsin.errors import UnavailableError
from tocsin.store.identity import Kind
from tocsin.web.service.records import MAX_RECORDS


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days)).isoformat()


@pytest.fixture
def live(web, scorer):
    web.with_pipeline(scorer)
    return web


def test_every_record_is_accounted_for_and_stored_before_the_answer(live):
    records = [
        post(id="a", author="a-witness"),
        post("Nothing here names a town"),
        post(""),
        {"text": "no time"},
        post(time=days_ago(-0.2)),
        post(time=days_ago(120)),
        post(time="03/04/2026"),
        post(lat=100, lon=3),
        7,
    ]
    account = live.post("/posts", records)
    assert [(one["status"], one["reason"]) for one in account["records"]] == [
        *[("accepted", None)] * 2,
        ("skipped", "no text"),
        *[("rejected", reason) for reason in ("no time", "future-dated", "sealed week", "ambiguous value")],
        *[("rejected", reason) for reason in ("bad coordinates", "invalid JSON")],
    ]
    assert (account["records"][0]["id"], account["outcomes"]) == ("a", {"counted": 1, "unplaced": 1})
    assert "--" not in str(account)
    assert live.get("/cells")["features"][0]["properties"]["voices"] == 1
    assert live.post("/posts", records[0])["outcomes"] == {"duplicate": 1}
    assert b"a-witness" not in b"".join(path.read_bytes() for path in (live.folder / "store").rglob("*.aof"))
    assert "nobody is alerted" in str(live.get("/pipeline"))
    assert live.get("/feeds")["sources"][0]["hourly"][-1] == 2


def test_the_forms_that_a_body_may_take(live):
    lines = [json.dumps(post(id=n)) for n in range(2)]
    for body in ("\r\n".join(lines), f"\ufeff[{lines[0]},\n{lines[1]}]", f'{{"posts": [{",".join(lines)}]}}'):
        assert live.post("/posts", content=body)["accepted"] == 2
    assert stored_posts(live.store) == 2
    damaged = live.post("/posts", content=f"{lines[0]}\n{{cut\n".encode() + b'{"text": "\xff"}\n')
    assert (damaged["accepted"], damaged["rejected"]) == (1, 2)
    for body in ("", "time,text\n2026-01-01,x", f"[\n{lines[0]}\n", "[" * 100_000):
        assert "is not JSON" in live.post("/posts", status=422, content=body)["detail"]
    assert live.post("/posts", [{"text": "x"}], 422)["records"][0]["reason"] == "no time"


def test_a_platforms_deletion_removes_the_evidence(live):
    live.post("/posts", skeet(post()["text"], createdAt=days_ago(0), rkey="report"))
    evidence = f"/cells/{live.get('/cells')['features'][0]['id']}/evidence"
    assert live.get(evidence)["items"][0]["source"] == "bluesky"
    assert live.post("/posts", skeet(rkey="report", operation="delete"))["records"][0]["reason"] == "deletion"
    assert live.get(evidence)["items"] == []


def test_a_replayed_week_takes_posts_unless_another_model_scored_it(live, scorer):
    fingerprint = live.site.hasher().fingerprint()
    writer, scores = live.store.writer(fingerprint), (0,) * len(scorer.model.thresholds)
    write(writer, [scored(1, scores=scores)], model=scorer.model, key_fingerprint=fingerprint)
    write(writer, [scored(2, "2016-03-22T08:00")], model=MODEL, key_fingerprint=fingerprint)
    account = live.post("/posts", [post(time=day) for day in ("2015-11-13", "2016-03-22", "2014-01-01")])
    assert [one["reason"] for one in account["records"]] == [None, "week of another model", "sealed week"]
    assert (account["accepted"], stored_posts(live.store)) == (1, 3)


def test_limits_hold_while_reading_and_nothing_is_sent_on(web):
    sent = []
    web.restart(sent.append)
    for content in (b" " * 5_000_001, iter([b" " * 1_000_000] * 6)):
        assert "5 MB" in web.post("/posts", status=413, content=content)["detail"]
    assert "5,000 posts" in web.post("/posts", [post("x")] * (MAX_RECORDS + 1), 413)["detail"]
    assert sent == []
    assert web.post("/posts", post(author="a-witness"), 202)["outcomes"] is None
    assert sent[0].posts[0].author == web.site.hasher().author("table", "a-witness")


def test_nothing_is_acknowledged_that_is_not_durable(web):
    def away(batch):
        raise UnavailableError("Kafka is unreachable.")

    web.restart(away)
    assert web.post("/posts", post(), 503) == {"detail": "Kafka is unreachable."}
    web.store.writer("key", Kind.EXERCISE)
    assert "exercise" in web.post("/posts", post(), 409)["detail"]
