import json
import threading
import time

import pytest

from tests.streams.collectors.servers import V2_PATH, Reply
from tests.streams.platforms.payloads import skeet
from tocsin.errors import InputError
from tocsin.streams.collectors import inbox
from tocsin.streams.collectors.bluesky import BlueskyCollector
from tocsin.streams.collectors.live import Waits
from tocsin.streams.items import Removal


def numbered(count, hours_ago=10):
    start_us = int(time.time() - hours_ago * 3600) * 10**6 + 123_457
    return [skeet(f"post {n}", rkey=f"r{n}", time_us=start_us + n * 3_000_000) for n in range(count)]


@pytest.mark.parametrize("path", ["", V2_PATH])
def test_it_resumes_after_a_disconnect_and_a_restart(jetstream, drive, waits, path):
    events = numbered(4)
    jetstream.publish(*events[:2])
    run = drive(BlueskyCollector(jetstream.url + path, waits())).until("post 1")
    assert run.cursor == str(events[1]["time_us"])
    jetstream.disconnect()
    jetstream.publish(events[2])
    assert run.until("post 2").texts == ["post 0", "post 1", "post 1", "post 2"]
    run.close()
    jetstream.publish(skeet(rkey="r0", operation="delete", time_us=events[3]["time_us"]), events[3])
    again = drive(BlueskyCollector(jetstream.url + path, waits()), run.cursor).until("post 3")
    assert again.texts == ["post 2", "post 3"]
    assert Removal(source="bluesky", channel="did:plc:one", id="r0") in again.items


def test_it_backs_off_and_obeys_retry_after(jetstream, drive, waits, pauses):
    jetstream.refusals += [Reply(status=503)] * 3 + [Reply(status=429), Reply(None, 429, {"Retry-After": "500"})]
    jetstream.post("through")
    drive(BlueskyCollector(jetstream.url, waits())).until("through")
    assert pauses == [1, 2, 4, 60, 500]


def test_bad_frames_are_passed_on_and_an_error_frame_reconnects(jetstream, drive, waits, caplog):
    first, last = numbered(2)
    error = json.dumps({"$type": "error", "error": "ConsumerTooSlow"})
    jetstream.publish('{"did": "cut', first, error, last)
    run = drive(BlueskyCollector(jetstream.url, waits())).until("post 1")
    assert [(bad.reason, bad.raw) for bad in run.bad] == [("invalid JSON", '{"did": "cut')]
    assert len(jetstream.requests) == 2
    assert "ConsumerTooSlow" in caplog.text


def test_silence_reconnects_and_is_no_sign_of_life(jetstream, drive):
    run = drive(BlueskyCollector(jetstream.url, Waits(0.3, lambda closed, seconds: jetstream.post("again"))))
    assert run.until("again").keep_alives == 0


def test_a_cursor_past_the_lookback_is_a_logged_gap(jetstream, drive, waits, caplog):
    jetstream.post("now")
    drive(BlueskyCollector(jetstream.url, waits()), str(numbered(1, hours_ago=40)[0]["time_us"])).until("now")
    assert "Jetstream keeps 36 hours" in caplog.text


def test_a_wrong_path_is_an_error_only_until_it_has_worked(jetstream, drive, waits):
    with pytest.raises(InputError, match=r"HTTP 400.*TOCSIN_BLUESKY_URL"):
        drive(BlueskyCollector(jetstream.url + "/other", waits())).step()
    jetstream.post("before")
    run = drive(BlueskyCollector(jetstream.url, waits())).until("before")
    jetstream.refusals.append(Reply(status=404))
    jetstream.disconnect()
    jetstream.post("after")
    run.until("after")


def test_a_stalled_consumer_loses_nothing_though_the_server_hangs_up(jetstream, drive, waits, monkeypatch):
    monkeypatch.setattr(inbox, "_CAPACITY_CHARS", 300_000)
    jetstream.publish(*numbered(3000))
    run = drive(BlueskyCollector(jetstream.url, waits()))
    run.step()
    jetstream.disconnect()
    assert set(run.until("post 2999").texts) == {f"post {n}" for n in range(3000)}


@pytest.mark.parametrize("refusals", [[], [Reply(status=429)]], ids=["reading", "waiting"])
def test_it_stops_while_blocked(jetstream, refusals):
    jetstream.refusals += refusals
    stop = threading.Event()
    reader = threading.Thread(target=list, args=[BlueskyCollector(jetstream.url).read(None, stop)], daemon=True)
    reader.start()
    while not jetstream.requests:
        time.sleep(0.01)
    stop.set()
    reader.join(10)
    assert not reader.is_alive()
