import pytest

from tests.alerts.delivery.receivers import MailServer, Receiver
from tests.alerts.delivery.world import World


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
