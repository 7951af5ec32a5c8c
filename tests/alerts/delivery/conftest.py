import pytest

from tests.alerts.delivery.receivers import MailServer, Receiver
from tests.alerts.delivery.world import World
from tests.support import Tocsin
from tocsin.store.store import open_store


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """One server for a module, as starting one takes longer than most of these tests."""
    folder = tmp_path_factory.mktemp("data")
    with open_store(folder) as store:
        yield folder, store


@pytest.fixture
def store(shared):
    shared[1].call("FLUSHDB")
    return shared[1]


@pytest.fixture
def cli(shared):
    return Tocsin(shared[0])


@pytest.fixture
def receiver():
    with Receiver() as started:
        yield started


@pytest.fixture
def mail():
    with MailServer() as started:
        yield started


@pytest.fixture
def world(store, receiver):
    return World(store, receiver)
