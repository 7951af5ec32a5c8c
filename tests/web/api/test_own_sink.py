"""What a plain `serve` starts at its first post."""

import threading
from contextlib import ExitStack

import pytest

from tests.alerts.feeds import DAY, START, Feed
from tests.support import wait_for
from tests.web.api.served import post
from tocsin.alerts.delivery.dispatcher import Dispatcher
from tocsin.alerts.watch import Watch
from tocsin.app import parts
from tocsin.app.crew import Crew
from tocsin.app.serving import own_sink
from tocsin.weeks import HOUR_MS, now_ms

REPORTS = (
    "Warplanes bombed a market in Aleppo, killing ten people",
    "Many dead and wounded after an airstrike hit a hospital in Aleppo",
    "Barrel bombs dropped on Aleppo this morning have killed a whole family",
    "Heavy shelling in Aleppo right now, civilians killed in their homes",
    "Jets struck a school in Aleppo and children were killed",
    "Rescuers pull bodies from the rubble after air raids on Aleppo",
    "A missile attack on Aleppo has left dozens of civilians dead",
    "Death toll rises to 30 as bombing of eastern Aleppo continues",
)


@pytest.fixture
def crew(web, scorer, monkeypatch):
    monkeypatch.setattr(parts, "scorer", lambda settings: scorer)
    crew = Crew(threading.Event())
    web.restart(own_sink(web.store, web.settings, crew, ExitStack()))
    yield crew
    if not crew.stop.is_set():
        crew.run([lambda: None])


def test_posts_raise_an_alert_that_reaches_a_subscriber(web, crew, scorer, receiver):
    now = now_ms() // HOUR_MS - START
    feed = Feed(web.store, scorer.model, web.site.hasher().fingerprint())
    feed.chatter(now - 2 * DAY, now + 1, source="table").flush()
    web.post("/subscriptions", {"channel": {"type": "webhook", "url": receiver.url}, "severity": "low"}, 201)
    web.post("/posts", {"text": "It has no time."}, 422)
    assert not web.get("/feeds")["detecting"]
    web.post("/posts", [post(text, author=f"witness {n}") for n, text in enumerate(REPORTS)])
    assert b"Aleppo" in wait_for(lambda: receiver.requests)[0].body
    assert web.get("/alerts")["items"][0]["place"] == "Aleppo"
    assert "a detector is running" in str(web.get("/pipeline"))


@pytest.mark.parametrize(("part", "step"), [(Watch, "turn"), (Dispatcher, "round")], ids=["detector", "delivery"])
def test_a_failure_ends_the_server(web, crew, monkeypatch, part, step):
    monkeypatch.setattr(part, step, lambda *_: 1 / 0)
    web.post("/posts", post())
    with pytest.raises(ZeroDivisionError):
        crew.run([lambda: crew.stop.wait(30)])
