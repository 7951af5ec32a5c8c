import logging
import time

import pytest

from tests.streams.collectors.servers import CUT, HOLD, Reply
from tests.streams.platforms.payloads import update
from tocsin.errors import InputError
from tocsin.streams.collectors.telegram import TelegramCollector

TOKEN = "123456:very-secret"
PATH = f"/bot{TOKEN}/getUpdates"


@pytest.fixture(autouse=True)
def pending(web, monkeypatch):
    """The updates that the server has not been told to forget."""
    monkeypatch.setenv("TOCSIN_TELEGRAM_URL", web.url)
    monkeypatch.setenv("TOCSIN_TELEGRAM_TOKEN", TOKEN)
    pending = [update(1, text="first"), update(2, text="second")]

    def answer(request):
        pending[:] = [one for one in pending if one["update_id"] >= request.body.get("offset", 0)]
        return Reply({"ok": True, "result": pending})

    web.usual[PATH] = answer
    return pending


def test_updates_are_confirmed_only_when_the_next_chunk_is_asked_for(drive, waits, pending):
    crashed = drive(TelegramCollector(waits=waits())).until("second")
    time.sleep(0.2)  # a chance to confirm too early
    crashed.close()
    assert len(pending) == 2
    run = drive(TelegramCollector(waits=waits()))
    assert len(run.step().items) == 2
    assert run.step().items == pending == []


def test_it_resumes_from_its_cursor(drive, waits, pending):
    before = drive(TelegramCollector(waits=waits())).until("second")
    before.close()
    pending.append(update(3, text="third"))
    assert drive(TelegramCollector(waits=waits()), before.cursor).until("third").texts == ["third"]


def test_ids_may_start_again_lower_after_a_quiet_time(drive, waits, pending):
    run = drive(TelegramCollector(waits=waits()))
    run.step()
    run.step()
    pending.append(update(3, text="third") | {"update_id": 7})
    run.until("third")


def test_an_old_cursor_is_a_logged_gap_and_confirms_nothing(drive, waits, caplog):
    drive(TelegramCollector(waits=waits()), f"9999@{int(time.time()) - 9 * 86_400}").until("first")
    assert "keeps updates for 24 hours" in caplog.text


def test_failures_are_retried_and_no_log_has_the_token(web, drive, waits, pauses, caplog):
    caplog.set_level(logging.DEBUG)
    limited = Reply({"ok": False, "parameters": {"retry_after": 17}}, 429)
    rival = Reply({"ok": False, "description": "Conflict: terminated by other getUpdates request"}, 409)
    web.script[PATH] += [limited, Reply("<html>", 502), rival, Reply("<html>"), Reply(("{", CUT)), Reply((HOLD,))]
    collector = TelegramCollector(waits=waits(0.5))
    drive(collector).until("second")
    assert pauses[:6] == [17, 1, 2, 1, 2, 4]
    assert "getUpdates" in caplog.text
    assert "very-secret" not in caplog.text + collector.name


def test_a_bad_update_is_passed_on_and_over(drive, waits, pending):
    pending.append(update(3, date="never"))
    run = drive(TelegramCollector(waits=waits()))
    assert [bad.reason for bad in run.step().bad] == ["malformed post"]
    assert run.step().bad == pending == []


@pytest.mark.parametrize(
    ("status", "description", "remedy"),
    [
        (401, "Unauthorized", "BotFather"),
        (409, "Conflict: can't use getUpdates while webhook is active", "deleteWebhook"),
    ],
)
def test_what_retrying_cannot_fix(web, drive, waits, status, description, remedy):
    web.script[PATH] += [Reply({"ok": False, "description": description}, status)]
    with pytest.raises(InputError, match=remedy):
        drive(TelegramCollector(waits=waits())).step()


def test_a_channel_has_its_home(drive, waits, monkeypatch):
    monkeypatch.setenv("TOCSIN_TELEGRAM_HOMES", '{"@city_news": "Izium"}')
    assert drive(TelegramCollector(waits=waits())).step().items[0].clues.home == "Izium"
