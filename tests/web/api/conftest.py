import threading

import pytest

from tests.alerts.delivery.receivers import Receiver
from tests.support import wait_for
from tests.web.api.served import Served
from tocsin.store.store import open_store
from tocsin.web.server import Server, bound


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """One store and one listening server, as starting them takes longer than most of these tests."""
    folder, stop = tmp_path_factory.mktemp("data"), threading.Event()
    with open_store(folder) as store, bound("127.0.0.1", 0) as held:
        served = Served(folder, store, held.getsockname()[1])
        thread = threading.Thread(target=Server(served.application, held, stop))
        thread.start()
        try:
            wait_for(served.started.is_set)
            yield served
        finally:
            stop.set()
            thread.join()


@pytest.fixture
def web(shared, monkeypatch):
    monkeypatch.setenv("TOCSIN_API_ALLOW_NETWORKS", "127.0.0.1")
    shared.store.call("FLUSHDB")
    shared.restart()
    yield shared
    shared.site.stop.set()


@pytest.fixture
def store(web):
    return web.store


@pytest.fixture
def writer(web):
    return web.store.writer("key")


@pytest.fixture
def receiver():
    with Receiver() as started:
        yield started
