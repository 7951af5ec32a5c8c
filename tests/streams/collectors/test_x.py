import json
import logging
import sys
import time

import pytest
from typer.testing import CliRunner

from tests.streams.collectors.servers import CUT, HOLD, Reply
from tests.streams.platforms.payloads import tweet_v2
from tocsin.cli import x_rules
from tocsin.errors import InputError
from tocsin.streams.collectors.x import XCollector

STREAM = "/2/tweets/search/stream"
RULES = f"{STREAM}/rules"
TOKEN = "AAAA%2Fsecret"


def line(text):
    return json.dumps({"data": tweet_v2(text), "matching_rules": [{"id": "1"}]}) + "\r\n"


@pytest.fixture(autouse=True)
def rules(web, monkeypatch):
    monkeypatch.setenv("TOCSIN_X_URL", web.url)
    monkeypatch.setenv("TOCSIN_X_BEARER_TOKEN", TOKEN)
    rules = [{"id": "1", "value": "Kharkiv"}]

    def answer(request):
        if not request.body:
            return Reply({"data": rules} if rules else {"meta": {"result_count": 0}})
        if "delete" in request.body:
            rules[:] = [rule for rule in rules if rule["id"] not in request.body["delete"]["ids"]]
            return Reply({"meta": {}})
        rules.append(request.body["add"][0] | {"id": "2"})
        return Reply({"data": rules[-1:]}, 201)

    web.usual = {RULES: answer, STREAM: lambda request: Reply((line("last"), HOLD))}
    return rules


def test_posts_keep_alives_and_error_lines(web, drive, waits, caplog):
    caplog.set_level(logging.DEBUG)
    error = '{"errors": [{"title": "operational-disconnect"}]}\r\n'
    web.script[STREAM] += [Reply((line("first")[:30], line("first")[30:], "{cut\r\n", error))]
    run = drive(XCollector(waits=waits())).until("last")
    assert run.texts == ["first", "last"]
    assert [bad.raw for bad in run.bad] == ["{cut"]
    request = web.asked(STREAM)[0]
    assert request.headers["Authorization"] == f"Bearer {TOKEN}"
    assert "note_tweet" in request.query["tweet.fields"]
    assert "operational-disconnect" in caplog.text
    assert "resends nothing" in caplog.text
    assert not any(secret in caplog.text for secret in (TOKEN, "first", "Kharkiv"))


def test_a_keep_alive_is_an_empty_chunk(web, drive, waits):
    web.script[STREAM] += [Reply(("\r\n", HOLD))]
    chunk = drive(XCollector(waits=waits())).step()
    assert (chunk.items, chunk.bad) == ([], [])


def test_it_backs_off_as_x_asks(web, drive, waits, pauses):
    web.script[STREAM] += [Reply((CUT,)), Reply(()), Reply((CUT,))] + [Reply(status=503)] * 8 + [Reply(status=429)] * 2
    web.script[STREAM] += [Reply(None, 429, {"Retry-After": "700"}), Reply((line("first"), CUT))]
    drive(XCollector(waits=waits())).until("last")
    assert pauses == [0.25, 0.5, 0.75, 5, 10, 20, 40, 80, 160, 320, 320, 60, 120, 700, 0.25]


def test_silence_reconnects(web, drive, waits):
    web.script[STREAM] += [Reply((HOLD,))]
    assert drive(XCollector(waits=waits(0.3))).until("last").keep_alives == 0


@pytest.mark.parametrize(("away_s", "gap"), [(60, False), (3600, True)])
def test_backfill(web, drive, waits, monkeypatch, caplog, away_s, gap):
    monkeypatch.setenv("TOCSIN_X_BACKFILL", "true")
    drive(XCollector(waits=waits()), str(int(time.time()) - away_s)).until("last")
    assert web.asked(STREAM)[0].query["backfill_minutes"] == "5"
    assert ("cannot be recovered" in caplog.text) == gap


@pytest.mark.parametrize("status", [401, 403, 302])
def test_a_refusal_is_an_error_and_a_redirect_is_not_followed(web, drive, waits, status):
    web.script[STREAM] += [Reply(None, status, {"Location": f"{web.url}/elsewhere"})]
    with pytest.raises(InputError, match="TOCSIN_X_BEARER_TOKEN"):
        drive(XCollector(waits=waits())).step()
    assert not web.asked("/elsewhere")


def test_no_rules_is_an_error(rules, drive, waits):
    rules.clear()
    with pytest.raises(InputError, match="x-rules add"):
        drive(XCollector(waits=waits())).step()


def rules_command(*words):
    return CliRunner().invoke(x_rules.app, words, catch_exceptions=False).stdout


def test_rules_are_added_listed_and_removed():
    assert (
        rules_command("add", "Izium OR Ізюм", "--tag", "east", "--format", "csv")
        == "id,rule,tag\n2,Izium OR Ізюм,east\n"
    )
    rules_command("remove", "1")
    assert json.loads(rules_command("list", "--format", "jsonl")) == {"id": "2", "rule": "Izium OR Ізюм", "tag": "east"}
    with pytest.raises(InputError, match='no rule with the id "1"'):
        rules_command("remove", "1")


@pytest.mark.parametrize("status", [200, 400])
def test_a_refused_rule_says_why(web, status):
    web.script[RULES] += [Reply({"errors": [{"title": "Invalid", "details": ["Unbalanced bracket."]}]}, status)]
    with pytest.raises(InputError, match="Unbalanced bracket"):
        rules_command("add", "(Izium")


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "tweepy", None)
    monkeypatch.delitem(sys.modules, "tocsin.streams.collectors.x_api")
    with pytest.raises(InputError, match=r'pip install "\.\[x\]"'):
        rules_command("list")
