import signal
import threading
from contextlib import contextmanager

import pytest
from prometheus_client import REGISTRY

from tests.alerts.delivery.world import World
from tests.support import wait_for
from tocsin.alerts.delivery import dispatcher
from tocsin.alerts.delivery.outbox import entry_id
from tocsin.alerts.delivery.subscription import Email, Service
from tocsin.alerts.incident import Change
from tocsin.app.delivering import deliver
from tocsin.settings import load_settings
from tocsin.store.identity import Kind
from tocsin.store.store import open_store


@contextmanager
def delivering(store, copies=1, **settings):
    stop = threading.Event()
    threads = [threading.Thread(target=deliver, args=[store, load_settings(**settings), stop]) for _ in range(copies)]
    for thread in threads:
        thread.start()
    try:
        yield
        assert all(thread.is_alive() for thread in threads)
    finally:
        stop.set()
        for thread in threads:
            thread.join()


@pytest.mark.parametrize(
    ("step", "arrivals"), [("incident written", 1), ("fanned out", 1), ("claimed", 1), ("sending", 2), ("sent", 2)]
)
def test_after_kill_9_it_arrives_under_the_same_id(world, receiver, cli, monkeypatch, step, arrivals):
    subscription = world.subscribe("/hang" if step == "sending" else "/")
    raised = world.raise_()
    with cli.start(step, module="tests.alerts.delivery.crashing") as process:
        try:
            if step == "sending":
                wait_for(lambda: receiver.requests, every_s=0.005)
                process.kill()
            assert process.wait(60) == -signal.SIGKILL
        finally:
            process.kill()
    receiver.released.set()
    assert "delivered" not in world.statuses()
    monkeypatch.setattr(dispatcher, "now_ms", world.now)
    with delivering(world.store):
        wait_for(world.statuses)
        world.skip(600)  # past the dead process's claim
        wait_for(lambda: world.statuses() == ["delivered"])
    ids = [request.verified(subscription.channel.secret).id for request in receiver.requests]
    assert ids == [entry_id(subscription.id, f"{raised.id}-1")] * arrivals
    assert len({request.body for request in receiver.requests}) == 1


def test_after_kill_9_a_mail_is_repeated_under_the_same_id(world, mail, cli):
    world.configure(smtp_url=mail.url)
    world.subscribe(Email("duty@example.org"))
    world.raise_()
    env = {"TOCSIN_SMTP_URL": mail.url}
    assert cli.start("sent", module="tests.alerts.delivery.crashing", env=env).wait(60) == -signal.SIGKILL
    world.deliver(after_s=600)
    assert [one["X-Tocsin-Id"] for one in mail.mails] == [world.desk.notifications()[0].id] * 2


def test_three_copies_send_each_once_and_in_order(world, receiver):
    paths = [f"/{number}" for number in range(4)]
    for path in paths:
        world.subscribe(path)
    with delivering(world.store, copies=3):
        for raised in [world.raise_() for _ in range(5)]:
            world.change(world.change(raised, Change.ESCALATED), Change.CLOSED)
        wait_for(lambda: world.statuses() == ["delivered"] * 60)
    assert len(receiver.requests) == len({request.id for request in receiver.requests}) == 60
    for path in paths:
        heard = [request.json["data"]["incident"] for request in receiver.on(path)]
        assert [one["revision"] for one in sorted(heard, key=lambda one: one["id"])] == [1, 2, 3] * 5


def test_many_hanging_receivers_hold_up_no_other(world, receiver, mail, monkeypatch):
    monkeypatch.setenv("TOCSIN_SEND_TIMEOUT_S", "120")
    for _ in range(40):
        world.subscribe("/hang")
        world.subscribe(Service(f"json://127.0.0.1:{receiver.server_port}/hang"))
    world.subscribe("/")
    world.subscribe(Service(f"{mail.url}&to=duty@example.org"))
    with delivering(world.store):
        world.raise_()
        wait_for(lambda: len(receiver.on("/hang")) == 80, 60)
        world.raise_()
        wait_for(lambda: len(receiver.on("/")) == len(mail.mails) == 2, 60)
        wait_for(lambda: REGISTRY.get_sample_value("tocsin_outbox_pending") >= 80)
        assert len(receiver.on("/hang")) == 80
        receiver.released.set()


def test_an_outage_of_redis_during_a_send_repeats_nothing(valkey, receiver, tmp_path):
    with valkey() as server, open_store(tmp_path, server.url) as store, delivering(store, 2, redis=server.url):
        world = World(store, receiver)
        world.subscribe("/hang")
        raised = world.raise_()
        wait_for(lambda: receiver.requests)
        server.kill()
        receiver.released.set()
        threading.Event().wait(1)
        server.start()
        world.change(raised, Change.RETRACTED)
        wait_for(lambda: world.statuses() == ["delivered"] * 2)
    assert receiver.types("/hang") == ["report.new", "report.cancel"]


def test_an_exercise_notifies_nobody(world, receiver):
    world.subscribe()
    world.raise_()
    world.store.writer("key", Kind.EXERCISE)
    with delivering(world.store):
        threading.Event().wait(0.5)
    assert (world.statuses(), receiver.requests) == ([], [])
