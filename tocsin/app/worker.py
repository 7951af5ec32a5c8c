"""`worker`: stages between Kafka topics."""

import logging
import math
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from copy import copy
from functools import partial

from tocsin.agents.failures import Patience, Quarantine
from tocsin.agents.health import monitored
from tocsin.agents.steps import Aggregate, Transform
from tocsin.app import parts, wiring
from tocsin.app.upkeep import keep_up
from tocsin.errors import InputError
from tocsin.geo.grid import Grid
from tocsin.records import Batch
from tocsin.settings import Settings
from tocsin.store.receipts import Receipts
from tocsin.store.store import Store
from tocsin.store.writer import MismatchError
from tocsin.streams import envelopes

log = logging.getLogger(__name__)


def _hand_on(
    step: Callable[[Batch], Batch], topic: str, cluster: wiring.Cluster, patience: Patience, batch: Batch
) -> None:
    patience(partial(cluster.publisher.send, topic, [envelopes.encode(step(batch))]))


def _score(step: Transform, fingerprint: str, batch: Batch) -> Batch:
    if batch.key_fingerprint != fingerprint:
        # Copies of one text would get different wording hashes, and so count as several voices.
        raise InputError("This worker's TOCSIN_HASH_KEY is not the one that the posts were collected with.")
    return step(batch)


def _store(step: Aggregate, store: Store, misfits: Quarantine, batch: Batch) -> None:
    try:
        step(batch)
    except MismatchError as error:
        if batch.receipt:
            # The replay still has its files, so it gets the refusal, and the live feed goes on.
            step.patience(partial(Receipts(store, batch.receipt[0]).refuse, str(error)))
        else:
            # Stopping here would block the stage for 72 hours, however soon the worker at fault was corrected.
            log.error("Check the settings of the locate and score workers. %s", error)
            misfits.refuse(envelopes.encode(batch), "made with another model, grid or key")
    else:
        misfits.end_run()


def work(stages: Sequence[str], settings: Settings) -> None:
    stop = threading.Event()
    patience = Patience(math.inf, stop)
    with ExitStack() as stack:
        health = stack.enter_context(monitored(settings))
        for stage in stages:
            health.expect(stage)
        cluster = stack.enter_context(wiring.cluster(settings, wiring.STARTING))
        from tocsin.agents.cluster import Work, serve

        made = wiring.Stages(settings, cluster.letters, patience)
        works = []
        if "score" in stages:
            step = made.score(parts.scorer(settings))
            checked = partial(_score, step, parts.hasher(settings).fingerprint())
            works.append(Work(partial(_hand_on, checked, "scored", cluster, patience), step.quarantine))
        if "locate" in stages:
            step = made.locate(parts.chosen_grid(settings) or Grid())
            works.append(Work(partial(_hand_on, step, "placed", cluster, patience), step.quarantine))
        if "aggregate" in stages:
            store, writer = stack.enter_context(wiring.service_store(settings))
            aggregate = made.aggregate(writer)
            works.append(Work(partial(_store, aggregate, store, copy(aggregate.quarantine)), aggregate.quarantine))
            threading.Thread(target=keep_up, args=(store, settings, stop), daemon=True).start()
        log.info("Running %s on %s.", ", ".join(stages), cluster.connection.place)
        serve(cluster.connection, cluster.topics, works, health, stop)
