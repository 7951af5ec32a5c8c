import pytest

from tocsin.alerts.delivery import desk, schedule
from tocsin.alerts.delivery.desk import UnknownIdError
from tocsin.alerts.delivery.outcome import Stage
from tocsin.alerts.incident import Change, Severity
from tocsin.store import outbox
from tocsin.weeks import HOUR_MS


def test_it_backs_off_for_three_days_and_can_then_be_retried(world, receiver, monkeypatch):
    world.subscribe()
    world.raise_()
    receiver.status = 500
    world.deliver()
    for _ in range(11):
        world.deliver(after_s=6.5 * 3600)
    world.deliver(after_s=600)
    assert (len(receiver.requests), world.statuses()) == (12, ["pending"])
    world.deliver(after_s=3600)
    (failed,) = world.desk.notifications(stage=Stage.FAILED)
    assert failed.problem == "given up after three days: HTTP 500"
    assert [(one.state, one.failed) for one in world.desk.subscriptions()] == [("failing", 1)]

    receiver.status = 200
    monkeypatch.setattr(desk, "now_ms", world.now)
    assert world.desk.retry(failed.id) == 1
    world.deliver()
    assert world.statuses() == ["delivered"]
    assert {request.id for request in receiver.requests} == {failed.id}
    assert [receiver.requests[at].json["data"]["late"] for at in (0, -1)] == [False, True]
    assert receiver.requests[-1].json["data"]["title"].startswith("LATE")


def test_a_new_alert_from_old_posts_is_late(world, receiver):
    world.subscribe()
    world.raise_(since_ms=world.now() - 9 * HOUR_MS, until_ms=world.now() - 8 * HOUR_MS)
    world.deliver()
    assert receiver.requests[0].json["data"]["late"]


def test_fresh_news_waits_for_no_pause_and_brings_the_rest_along(world, receiver):
    world.subscribe()
    world.raise_(id="old")
    receiver.status = 500
    for _ in range(8):
        world.deliver(after_s=3600)
    receiver.status = 200
    world.raise_(id="fresh")
    world.deliver(after_s=10)
    assert [request.json["data"]["incident"]["id"] for request in receiver.requests[8:]] == ["fresh", "old"]


def test_a_receiver_that_is_down_is_probed_and_not_flooded(world, receiver):
    world.subscribe()
    receiver.status = 503
    for _ in range(20):
        world.raise_()
    for _ in range(3):
        world.deliver(after_s=3600)
    assert (len(receiver.requests), {row.problem for row in world.desk.notifications()}) == (3, {"HTTP 503"})
    receiver.status = 200
    world.deliver(after_s=10)
    assert world.statuses() == ["delivered"] * 20


def test_a_message_that_is_rejected_does_not_block_the_next(world, receiver):
    world.subscribe()
    raised = world.raise_()
    world.deliver()
    receiver.status = 422
    escalated = world.change(raised, Change.ESCALATED, severity=Severity.HIGH)
    world.deliver()
    receiver.status = 200
    world.change(escalated, Change.RETRACTED)
    world.deliver(after_s=2)
    assert world.statuses() == ["delivered", "failed", "delivered"]
    world.desk.retry(world.desk.notifications()[1].id)
    world.deliver()
    assert world.statuses() == ["delivered", "skipped", "delivered"]


def test_retry_after_pauses_the_whole_subscription(world, receiver):
    world.subscribe()
    receiver.status, receiver.headers = 429, {"Retry-After": "600"}
    world.raise_()
    world.raise_()
    world.deliver()
    receiver.status = 200
    world.deliver(after_s=500)
    assert len(receiver.requests) == 1
    world.deliver(after_s=101)
    assert world.statuses() == ["delivered"] * 2


def test_410_disables_until_a_retry_which_sends_no_cancelled_alert(world, receiver):
    subscription = world.subscribe()
    receiver.status = 410
    false = world.raise_(id="false")
    world.deliver()
    receiver.status = 200
    world.change(false, Change.RETRACTED)
    world.raise_(id="true")
    world.deliver(after_s=60)
    assert (len(receiver.requests), world.desk.subscriptions()[0].state) == (1, "disabled")
    assert world.desk.retry(world.desk.notifications()[0].id) == 2
    assert world.desk.retry(subscription.id) == 3
    world.deliver()
    assert world.statuses() == ["skipped", "skipped", "delivered"]


def test_the_outbox_is_bounded_and_keeps_its_cancels(world, receiver, monkeypatch):
    monkeypatch.setattr(schedule, "MAX_PENDING", 3)
    monkeypatch.setattr(outbox, "SETTLED_KEPT", 2)
    world.subscribe()
    raised = world.raise_()
    world.deliver()
    receiver.status = 500
    world.change(raised, Change.RETRACTED)
    for _ in range(8):
        world.raise_()
    world.deliver()
    assert world.statuses() == ["pending", "failed", "failed", "pending", "pending"]
    assert world.desk.notifications()[0].change == "retracted"


def test_removing_leaves_nothing_to_send(world, receiver):
    subscription = world.subscribe()
    raised = world.raise_()
    world.fan_out()
    world.desk.remove(subscription.id)
    world.change(raised, Change.CLOSED)
    world.deliver()
    assert receiver.requests == world.store.call("KEYS", f"*{subscription.id}*") == []
    for unknown in (subscription.id, "\udcff"):
        with pytest.raises(UnknownIdError):
            world.desk.retry(unknown)
