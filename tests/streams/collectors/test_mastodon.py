import json

import pytest

from tests.streams.collectors.servers import CUT, HOLD, Reply, Web
from tests.streams.platforms.payloads import status
from tocsin.errors import InputError
from tocsin.streams.collectors.mastodon import MastodonCollector
from tocsin.streams.hashing import Hasher

STREAM, TIMELINE, INSTANCE = "/api/v1/streaming/public", "/api/v1/timelines/public", "/api/v2/instance"
HASHER = Hasher("a key for the tests")


def event(number, text, name="update"):
    return f"event: {name}\ndata: {json.dumps(status(number, text), ensure_ascii=False)}\n\n"


def deletion(number):
    return f"event: delete\r\ndata: {number}\r\n\r\n"


@pytest.fixture(autouse=True)
def server(web, monkeypatch):
    monkeypatch.setenv("TOCSIN_MASTODON_URL", web.url)
    monkeypatch.setenv("TOCSIN_MASTODON_TOKEN", "secret")
    web.usual[STREAM] = lambda request: Reply((event(999, "last"), HOLD))


def test_posts_edits_and_deletions(web, drive, waits):
    first = event(1, "Обстріл\u2028Ізюма").encode()
    middle = first.index("Обстріл".encode()) + 1
    parts = (first[:middle], first[middle:], event(1, "Edited", "status.update"), deletion(1))
    web.script[STREAM] += [Reply((*parts, "event: update\ndata: {cut\n\n", event(2, "unfinished")[:-5], CUT))]
    run = drive(MastodonCollector(waits=waits())).until("last")
    entry, edit, gone, _ = run.items
    assert entry.text == "Обстріл\u2028Ізюма"
    assert entry.post(HASHER).key == edit.post(HASHER).key == gone.deletion(HASHER).key
    assert [bad.raw for bad in run.bad] == ["{cut"]
    assert run.cursor == "999"
    assert web.asked(STREAM)[0].headers["Authorization"] == "Bearer secret"


def test_after_a_restart_a_deletion_has_the_key_of_its_posts_alias(web, drive, waits):
    web.script[STREAM] += [Reply((event(1, "first"), HOLD)), Reply((deletion(1), HOLD))]
    [entry] = drive(MastodonCollector(waits=waits())).step().items
    [gone] = drive(MastodonCollector(waits=waits())).step().items
    assert gone.deletion(HASHER).key == entry.post(HASHER).alias


def test_it_catches_up_from_the_timeline(web, drive, waits):
    def page(request):
        after = int(request.query["min_id"])
        return Reply([status(n, f"post {n}") for n in range(min(after + int(request.query["limit"]), 105), after, -1)])

    web.usual[TIMELINE] = page
    web.script[TIMELINE] += [Reply(status=503)]
    run = drive(MastodonCollector(waits=waits()), "8").until("last")
    assert run.texts == [*(f"post {n}" for n in range(9, 106)), "last"]


def test_a_closed_timeline_is_a_logged_gap(drive, waits, caplog):
    drive(MastodonCollector(waits=waits()), "8").until("last")
    assert "does not give its public timeline" in caplog.text


def test_limits_silence_and_keep_alives(web, drive, waits, pauses):
    web.script[STREAM] += [Reply(None, 429, {"Retry-After": "90"}), Reply((":thump\n", HOLD))]
    assert drive(MastodonCollector(waits=waits(0.5))).until("last").keep_alives == 1
    assert pauses[:2] == [90, 1]


def test_an_endless_event_is_cut_short(web, drive, waits, caplog):
    web.script[STREAM] += [Reply(("data: " + "a" * 9_000_000, HOLD))]
    drive(MastodonCollector(waits=waits())).until("last")
    assert "no end" in caplog.text


def test_a_bad_token_is_an_error(web, drive, waits):
    web.script[STREAM] += [Reply(status=401)]
    with pytest.raises(InputError, match="read:statuses"):
        drive(MastodonCollector(waits=waits())).step()


def test_the_token_goes_to_another_host_only_if_the_operator_names_it(web, drive, waits, monkeypatch):
    def names(url):
        web.usual[INSTANCE] = lambda request: Reply(
            {"configuration": {"urls": {"streaming": url.replace("http", "ws")}}}
        )

    with Web() as streaming:
        streaming.usual[STREAM] = lambda request: Reply((event(1, "streamed"), HOLD))
        names(other_host := streaming.url.replace("127.0.0.1", "localhost"))
        with pytest.raises(InputError, match="TOCSIN_MASTODON_STREAMING_URL"):
            drive(MastodonCollector(waits=waits())).step()
        assert not streaming.requests
        names(streaming.url)
        drive(MastodonCollector(waits=waits())).until("streamed")
        names(other_host)
        monkeypatch.setenv("TOCSIN_MASTODON_STREAMING_URL", other_host)
        drive(MastodonCollector(waits=waits())).until("streamed")
