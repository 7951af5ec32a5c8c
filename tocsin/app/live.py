"""`run`, `serve`, `collect` and `worker alerts`: the services that are threads of one process."""

import math
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import partial

from tocsin.agents.failures import Patience
from tocsin.agents.health import monitored
from tocsin.app import parts, wiring
from tocsin.app.alerting import alert_tasks
from tocsin.app.collecting import Feeder
from tocsin.app.crew import Crew, together
from tocsin.app.upkeep import keep_up
from tocsin.errors import InputError
from tocsin.records import Batch
from tocsin.settings import Settings
from tocsin.store.store import Store
from tocsin.streams.collectors.base import Collector


def _web(
    store: Store, settings: Settings, stop: threading.Event, sink: Callable[[Batch], Counter[str]]
) -> AbstractContextManager[Callable[[], None]]:
    from tocsin.app.serving import web  # workers and collectors do without its libraries

    return web(store, settings, stop, sink)


def run(collectors: Sequence[Collector], settings: Settings, serving: bool = True) -> None:
    if settings.kafka:
        raise InputError("`run` uses no Kafka. Unset TOCSIN_KAFKA, or use `tocsin collect` and `tocsin worker`.")
    stop = threading.Event()
    # Nobody else would bring an embedded server back, so waiting for it would only hide its death.
    patience = Patience(math.inf if settings.redis else 0, stop)
    with monitored(settings) as health, wiring.service_store(settings) as (store, writer), ExitStack() as stack:
        # Ahead of the model, so that a busy port is reported at once. No request comes before the pipeline is there.
        web = [stack.enter_context(_web(store, settings, stop, lambda batch: pipeline.store(batch)))] if serving else []
        pipeline = wiring.pipeline(settings, writer, parts.scorer(settings), patience)
        feeders = [Feeder(collector, pipeline.store, store, settings, health) for collector in collectors]
        chores = partial(keep_up, store, settings, stop)
        alerting = alert_tasks(store, settings, health, patience)
        together([chores, *alerting, *web, *(partial(feeder.run, stop, patience) for feeder in feeders)], stop)


def serve(settings: Settings) -> None:
    """The API and the dashboard. It claims the store only when sent posts, so any store can be looked at."""
    from tocsin.app.serving import own_sink, web

    crew = Crew(threading.Event())
    with ExitStack() as stack:
        store = wiring.STARTING(lambda: stack.enter_context(parts.store(settings)))
        crew.run([stack.enter_context(web(store, settings, crew.stop, own_sink(store, settings, crew, stack)))])


def alert(settings: Settings) -> None:
    """The detector and delivery alone. They need the store, but no Kafka."""
    stop = threading.Event()
    with monitored(settings) as health, wiring.service_store(settings) as (store, _):
        together(alert_tasks(store, settings, health, Patience(math.inf if settings.redis else 0, stop)), stop)


def collect(collector: Collector, settings: Settings) -> None:
    """With no cluster to publish to, the stages run here."""
    if not settings.kafka:
        run([collector], settings, serving=False)
        return
    stop = threading.Event()
    with (
        monitored(settings) as health,
        wiring.service_store(settings) as (store, _),  # claimed, so that a wrong key is refused before any post
        wiring.cluster(settings, wiring.STARTING) as cluster,
    ):
        feeder = Feeder(collector, cluster.publish, store, settings, health)
        together([partial(feeder.run, stop, Patience(math.inf, stop))], stop)
