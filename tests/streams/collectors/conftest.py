import threading

import pytest

from tests.streams.collectors.servers import Jetstream, Web
from tocsin.streams.collectors.live import Waits
from tocsin.streams.items import Entry


class Driver:
    """Takes a collector's chunks as a runner would. A collector that keeps it waiting is stopped, failing the test."""

    def __init__(self, collector, cursor):
        self.stop = threading.Event()
        self.chunks = collector.read(cursor, self.stop)
        self.items, self.bad, self.cursor, self.keep_alives = [], [], cursor, 0
        self.watchdog = threading.Timer(20, self.stop.set)
        self.watchdog.start()

    @property
    def texts(self):
        return [item.text for item in self.items if isinstance(item, Entry)]

    def step(self):
        chunk = next(self.chunks)
        self.items += chunk.items
        self.bad += chunk.bad
        self.cursor = chunk.cursor
        self.keep_alives += not (chunk.items or chunk.bad)
        return chunk

    def until(self, text):
        while text not in self.texts:
            self.step()
        return self

    def close(self):
        self.watchdog.cancel()
        self.chunks.close()


@pytest.fixture
def drive():
    drivers = []

    def drive(collector, cursor=None):
        drivers.append(Driver(collector, cursor))
        return drivers[-1]

    yield drive
    for driver in drivers:
        driver.close()


@pytest.fixture
def pauses():
    return []


@pytest.fixture
def waits(pauses):
    """Makes a `Waits` that notes each pause in `pauses` and does not make it."""
    return lambda silence_s=15: Waits(silence_s, lambda closed, seconds: (pauses.append(seconds), closed.wait(0.001)))


@pytest.fixture
def web():
    with Web() as server:
        yield server


@pytest.fixture
def jetstream():
    with Jetstream() as server:
        yield server
