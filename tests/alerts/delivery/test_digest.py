import pytest

from tests.alerts.delivery.world import SILENCE
from tests.support import ms, scored, write
from tocsin.alerts.delivery import desk
from tocsin.alerts.delivery.subscription import Daily
from tocsin.alerts.incident import Change, Kind, Severity, Verdict, timestamp

DAY_S = 86_400


def alerts(request):
    return {one["incident"]["id"]: (one["step"], one["change"]) for one in request.json["data"]["alerts"]}


@pytest.fixture
def subscription(world):
    return world.subscribe(name="Desk", digest=Daily((world.now() // 3_600_000 + 12) % 24))


def test_one_message_a_day_with_the_latest_word_on_each(world, receiver, subscription):
    growing = world.change(world.raise_(id="growing"), Change.ESCALATED, severity=Severity.HIGH)
    world.change(world.raise_(id="over", kind=Kind.WARNING, signal="hate"), Change.CLOSED)
    world.change(world.raise_(id="false"), Change.WITHDRAWN)
    world.deliver()
    assert (receiver.requests, world.statuses()) == ([], ["held"] * 3)
    world.deliver(after_s=DAY_S / 2)
    world.change(growing, Change.RETRACTED, verdict=Verdict.RETRACTED)
    world.deliver(after_s=3600)
    world.deliver(after_s=DAY_S)
    first, second = (request.verified(subscription.channel.secret) for request in receiver.requests)
    assert alerts(first) == {"growing": ("new", "escalated"), "over": ("new", "closed")}
    assert alerts(second) == {"growing": ("cancel", "retracted")}
    assert first.json["data"]["title"].startswith("Tocsin digest for Desk: reports 1, warnings 1, feed alerts 0,")


def test_a_silent_feed_is_in_every_digest_until_it_is_back(world, receiver, subscription):
    silent = world.raise_(id="feed", **SILENCE)
    world.deliver(after_s=DAY_S / 2)
    world.deliver(after_s=DAY_S)
    world.change(silent, Change.CLOSED)
    world.deliver(after_s=DAY_S)
    world.deliver(after_s=DAY_S)
    heard = [alerts(request).get("feed") for request in receiver.requests]
    assert heard == [("new", "raised"), ("update", "raised"), ("update", "closed"), None]


def test_the_first_digest_has_what_was_already_open(world, receiver):
    world.raise_(id="feed", **SILENCE)
    world.subscribe(digest=Daily((world.now() // 3_600_000 + 12) % 24))
    world.deliver(after_s=DAY_S / 2)
    assert list(map(alerts, receiver.requests)) == [{"feed": ("new", "ongoing")}]


def test_what_was_dismissed_is_not_repeated(world, receiver, subscription):
    dismissed, _ = world.raise_(id="dismissed"), world.raise_(id="ongoing")
    world.deliver(after_s=DAY_S / 2)
    world.change(dismissed, None, verdict=Verdict.DISMISSED)
    world.deliver(after_s=DAY_S)
    assert [list(alerts(request)) for request in receiver.requests] == [["dismissed", "ongoing"], ["ongoing"]]
    assert "Still open. Unverified reports" in receiver.requests[1].json["data"]["text"]


def test_a_digest_that_is_retried_leaves_out_what_was_cancelled_since(world, receiver, subscription, monkeypatch):
    monkeypatch.setattr(desk, "now_ms", world.now)
    false = world.raise_()
    receiver.status = 503
    world.deliver(after_s=DAY_S / 2)
    world.change(false, Change.RETRACTED, verdict=Verdict.RETRACTED)
    receiver.status = 200
    world.deliver(after_s=4 * DAY_S)
    assert world.desk.retry(subscription.id) == 1
    world.deliver()
    assert list(map(alerts, receiver.requests[1:])) == [{}, {}]


def test_an_empty_digest_says_whether_anything_was_watched(world, receiver, writer, subscription):
    write(writer, [scored(1, timestamp(world.now() + 3_600_000)[:-1])], collected_ms=world.now() + 3_600_000)
    world.deliver(after_s=DAY_S / 2)
    world.deliver(after_s=5 * DAY_S)
    digests = [request.json["data"] for request in receiver.requests]
    assert [(one["hours_with_posts"], "NO POSTS ARRIVED" in one["title"]) for one in digests] == [(1, False), (0, True)]


@pytest.mark.parametrize(
    ("daily", "start", "times"),
    [
        (Daily(7, "Asia/Kabul"), "2026-01-01T02:30", ["01-02T02:30", "01-03T02:30"]),
        (Daily(2, "Europe/Paris"), "2026-03-28T12:00", ["03-29T01:00", "03-30T00:00"]),
        (Daily(2, "Europe/Paris"), "2026-10-24T12:00", ["10-25T00:00", "10-26T01:00"]),
    ],
)
def test_the_hour_comes_once_a_day_when_the_clocks_change(daily, start, times):
    first = daily.next_ms(ms(start))
    assert [first, daily.next_ms(first)] == [ms(f"2026-{time}") for time in times]
    assert daily.last_ms(first) == daily.last_ms(daily.next_ms(first) - 1) == first
