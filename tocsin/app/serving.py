"""Wires the web server to the store, the gazetteer and the pipeline. Each is loaded when a request first needs it."""

import logging
import math
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import TypeVar

from tocsin.agents.failures import Patience
from tocsin.agents.health import Health
from tocsin.alerts.delivery.desk import Desk
from tocsin.alerts.delivery.settings import load_delivery_settings
from tocsin.app import doctor, parts, wiring
from tocsin.app.alerting import alert_tasks
from tocsin.app.crew import Crew
from tocsin.app.upkeep import keep_up
from tocsin.errors import InputError, StoreError, UnavailableError
from tocsin.records import Batch
from tocsin.settings import Settings
from tocsin.store.store import Store
from tocsin.store.week_tables import WeekTables
from tocsin.web.app import create_app
from tocsin.web.memo import Memo
from tocsin.web.metrics import Situation
from tocsin.web.server import Server, bound
from tocsin.web.service.broadcast import Broadcast
from tocsin.web.site import Check, Sink, Site
from tocsin.web.tokens import Keyring

T = TypeVar("T")

_CHECKS = ("kafka", "dead letters", "alerts", "subscriptions")
_CHECK_EVERY_S = 15
_WARMING_S = 4
"""How long the start waits for the latest weeks to be read. That is about a million cells."""

log = logging.getLogger(__name__)


def _once(make: Callable[[], T]) -> Callable[[], T]:
    def made() -> T:
        try:
            return make()
        except InputError as error:  # the operator's, not the client's
            raise UnavailableError(f"The server is not set up for this. {error}") from None

    return partial(Memo[T]().get, made)


def own_sink(store: Store, settings: Settings, crew: Crew, stack: ExitStack) -> Sink:
    """For a server with no pipeline beside it. Outside a cluster, the first post starts all that `run` would have.

    One that is never sent a post loads no model, seals no week and judges no hour.
    """

    @_once
    def opened() -> Sink:
        writer = wiring.claim(settings, store)
        if settings.kafka:
            return stack.enter_context(wiring.cluster(settings, Patience())).publish
        pipeline = wiring.pipeline(settings, writer, parts.scorer(settings), Patience())
        patience = Patience(math.inf if settings.redis else 0, crew.stop)
        alerting = alert_tasks(store, settings, Health(settings.stall_s), patience)
        crew.add([partial(keep_up, store, settings, crew.stop), *alerting])
        log.info("Taking posts, with the detector and delivery.")
        return pipeline.store

    def sink(batch: Batch) -> Counter[str] | None:
        return opened()(batch)

    return sink


def _no_sink(batch: Batch) -> None:
    raise StoreError("This server takes no posts. Send them to `tocsin run` or `serve`.")


def _checks(settings: Settings) -> list[Check]:
    return [Check(found.check, found.ok, found.detail) for found in doctor.examine(settings, _CHECKS)]


def open_site(store: Store, settings: Settings, stop: threading.Event, sink: Sink) -> Site:
    policy = _once(partial(parts.policy, settings))
    return Site(
        store=store,
        settings=settings,
        stop=stop,
        keyring=Keyring(store, settings),
        weeks=WeekTables(store),
        desk=Desk(store, load_delivery_settings(), settings.report_signals + settings.warning_signals),
        broadcast=Broadcast(store),
        atlas=_once(lambda: parts.locator(settings).atlas()),
        name=lambda lat, lon: policy().name(lat, lon),
        hasher=_once(partial(parts.hasher, settings)),
        sink=sink,
        checks=partial(Memo[list[Check]](_CHECK_EVERY_S).get, partial(_checks, settings)),
    )


def _warm(site: Site) -> None:
    with suppress(UnavailableError):  # a week is read anyway when it is asked for
        site.weeks.warm(site.stop)


@contextmanager
def web(store: Store, settings: Settings, stop: threading.Event, sink: Sink = _no_sink) -> Iterator[Server]:
    """The port is taken, or refused, at once. Nothing is served until the server is called."""
    site = open_site(store, settings, stop, sink)
    site.keyring.require_a_token()
    site.registry.register(Situation(site))
    with bound(settings.host, settings.port) as held:
        (warming := threading.Thread(target=_warm, args=[site], daemon=True)).start()
        from tocsin.web.dashboard import mount  # slow, so a refusal comes first

        app = create_app(site, mount)
        warming.join(_WARMING_S)
        yield Server(app, held, stop)
