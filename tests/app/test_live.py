import random
from datetime import UTC, datetime, timedelta

from tests.faults import POISON
from tests.streams.collectors.servers import Jetstream, skeet
from tests.support import (
    Tocsin,
    append,
    free_port,
    healthy,
    json_lines,
    listening,
    metrics,
    recent,
    scored,
    stored_posts,
    wait_for,
    write,
)
from tocsin.app import parts
from tocsin.app.scenario import generate
from tocsin.geo.grid import Grid
from tocsin.records import Clues
from tocsin.settings import load_settings
from tocsin.store import keys
from tocsin.store.feeds import feeds
from tocsin.store.flagged import flagged
from tocsin.weeks import HOUR_MS

ROWS = random.Random(3).sample(recent(generate(3)), 300)


def test_a_cursor_moves_only_after_the_store_has_the_posts(cli, store, services, tmp_path):
    feed = append(tmp_path / "feed.jsonl", ROWS[:100])
    reference = Tocsin(tmp_path / "reference")
    first = reference.replay(feed)["counted"]
    port = free_port()
    process = services.start(cli, "run", f"file:{feed}", "--metrics-port", port, TOCSIN_STALL_S="2")
    wait_for(lambda: stored_posts(store) == first and healthy(port))
    wait_for(lambda: len(listening(process)) == 2)
    assert {host for host, _ in listening(process)} == {"127.0.0.1"}

    append(feed, ROWS[100:])
    (services.folder / "stall").touch()
    append(feed, [{**row, "id": "again"} for row in ROWS])
    wait_for(lambda: not healthy(port))
    process.kill()
    (services.folder / "stall").unlink()

    total = first + reference.replay(feed)["counted"]
    assert stored_posts(store) < total
    process = services.start(cli, "collect", "file", feed, "--metrics-port", port := free_port())
    wait_for(lambda: stored_posts(store) == total and healthy(port))
    assert cli.cells() == reference.cells()
    wait_for(lambda: metrics(port)["tocsin_detector_leading",])
    assert metrics(port)["tocsin_posts_total", "locate"] <= 500, "it resumed, and did not start over"
    (services.folder / "stall").touch()
    append(feed, ROWS)
    process.terminate()
    assert process.wait(10) == 0


def test_bluesky_posts_become_evidence_until_they_are_deleted(cli, store, services):
    now = datetime.now(UTC)
    hour, port = int(now.timestamp() * 1000) // HOUR_MS, free_port()
    report = "Warplanes bombed a market in Aleppo, killing ten people"
    aleppo = parts.locator(load_settings(data_dir=cli.data_dir)).locate(report, Clues())

    def evidence():
        cell, flags = Grid().cell(aleppo.lat, aleppo.lon), flagged(store, [hour]).get(hour, [])
        return [post.text for post in store.evidence_of([flag.key for flag in flags if flag.cell == cell]).values()]

    with Jetstream() as server:
        services.start(cli, "run", f"bluesky:{server.url}", "--area", "SY", "--metrics-port", port)
        wait_for(lambda: server.requests)
        server.post("Gunmen killed five people in Nairobi", createdAt=now.isoformat())
        server.post("Shelling in Aleppo long ago", createdAt=(now - timedelta(days=100)).isoformat())
        server.post("Shelling in Aleppo tonight", createdAt=(now + timedelta(hours=5)).isoformat())
        server.post(report, createdAt=now.isoformat(), rkey="report")
        assert wait_for(evidence) == [report]
        server.publish(skeet(rkey="report", operation="delete"))
        wait_for(lambda: not evidence())
        seen = metrics(port)
        assert (seen["tocsin_outcomes_total", "counted"], seen["tocsin_outcomes_total", "outside the area"]) == (1, 1)
        assert seen["tocsin_collected_total", "rejected", "bluesky"] == 2
        (name,) = feeds(store)
        assert f"{name}: last heard 0:00:" in cli("doctor").stdout
    assert len(store.weeks()) == 1
    assert "Aleppo" not in services.logs()

    assert "FAILED" in cli("doctor", status=1, env={"TOCSIN_STALL_S": "0.001"}).stdout
    cli("doctor", "--forget-feed", name, env={"TOCSIN_STALL_S": "0.001"})


def test_run_seals_old_weeks_and_keeps_dead_letters_for_requeuing(cli, store, services, tmp_path):
    fingerprint = parts.hasher(load_settings(data_dir=cli.data_dir)).fingerprint()
    write(store.writer(fingerprint), [scored(1)], replayed=False, key_fingerprint=fingerprint)
    (services.folder / "poison").touch()
    texts = ["Fog in Paris", f"Shelling in Aleppo {POISON}"]
    services.start(cli, "run", f"file:{append(tmp_path / 'feed.jsonl', [{**ROWS[0], 'text': text} for text in texts])}")
    wait_for(lambda: stored_posts(store) == 2 and store.call("SISMEMBER", keys.SEALED, "2015-W46"))
    (letter,) = json_lines(cli("dead-letters", "list", "--format", "jsonl").stdout)
    assert letter["stage"] == "score"
    assert cli("dead-letters", "requeue").stdout == "Requeued 1.\n"
    assert stored_posts(store) == 3
    assert cli("dead-letters", "list", "--format", "jsonl").stdout == ""


def test_a_feed_of_old_posts_is_unhealthy_and_an_unreadable_one_stops(cli, store, services, tmp_path):
    feed = append(tmp_path / "feed.jsonl", [{"time": "2016-01-01", "text": f"Fog in Paris {n}"} for n in range(1500)])
    process = services.start(cli, "run", f"file:{feed}", "--metrics-port", port := free_port(), TOCSIN_STALL_S="3")
    wait_for(lambda: "Load history with `tocsin replay`" in services.logs() and feeds(store) and not healthy(port))
    assert store.weeks() == {}
    append(feed, ROWS[:1])
    wait_for(lambda: healthy(port))
    append(feed, [{"time": "soon", "text": "x"}] * 2500)
    assert process.wait(60) == 1
    assert "cannot read its last 1,000 records" in services.logs()
