"""Telling subscribers, beside the live detector."""

import math
import threading

from tocsin.agents.failures import Patience
from tocsin.alerts.delivery.dispatcher import Dispatcher
from tocsin.alerts.delivery.settings import load_delivery_settings
from tocsin.errors import UnavailableError
from tocsin.settings import Settings
from tocsin.store.store import Store


def deliver(store: Store, settings: Settings, stop: threading.Event) -> None:
    """Until `stop`. It waits out an outage of Redis, and any number of copies may run."""
    dispatcher = Dispatcher(store, load_delivery_settings(), stop)
    # Nobody else would bring an embedded server back, so waiting for it would only hide its death.
    patience = Patience(math.inf if settings.redis else 0, stop)
    try:
        if patience(store.is_exercise):
            stop.wait()
        while not stop.is_set():
            patience(dispatcher.round)
    except UnavailableError:
        if not stop.is_set():
            raise
    dispatcher.finish()
