"""Runs the live detector under its lease, with delivery beside it."""

import logging
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from tocsin.agents import metrics
from tocsin.agents.failures import Patience
from tocsin.agents.health import Health
from tocsin.alerts.detector import Detector
from tocsin.alerts.incident import Kind, Severity, Status
from tocsin.alerts.lifecycle import Step
from tocsin.alerts.policy import Policy, unwatched
from tocsin.alerts.watch import Watch
from tocsin.app import parts
from tocsin.app.delivering import deliver
from tocsin.errors import UnavailableError
from tocsin.settings import Settings
from tocsin.store import clock, watch
from tocsin.store.lease import Lease, LeaseLostError
from tocsin.store.store import Store

_PART = "alerts"
_POLL_S = 0.25
_LEASE_S = 5

log = logging.getLogger(__name__)


@contextmanager
def _kept(lease: Lease) -> Iterator[Callable[[], bool]]:
    """Extend the lease from a thread, as one turn may outlast it. Yields a test of whether it is still held."""
    done = threading.Event()

    def extend() -> None:
        with suppress(UnavailableError):
            while not done.wait(lease.ttl_s / 5) and lease.extend():
                pass

    thread = threading.Thread(target=extend, daemon=True)
    thread.start()
    metrics.DETECTING.set(1)
    try:
        yield thread.is_alive
    finally:
        metrics.DETECTING.set(0)
        metrics.OPEN_ALERTS.clear()
        done.set()
        with suppress(UnavailableError):
            lease.release()


def _report(detector: Detector, steps: Sequence[Step]) -> None:
    for incident, change in steps:
        if change:
            metrics.ALERTS.labels(incident.kind, change).inc()
            log.info(
                "Alert %s %s: %s, %s, %s.", incident.id, change, incident.signal, incident.place, incident.severity
            )
    count = Counter((one.kind, one.severity) for one in detector.incidents.values() if one.status is Status.OPEN)
    for kind in Kind:
        for severity in Severity:
            metrics.OPEN_ALERTS.labels(kind, severity).set(count[kind, severity])
    metrics.CLOSED_UNTIL.set((detector.progress.closed + 1) * 3600)


def _lead(store: Store, policy: Policy, health: Health, stop: threading.Event) -> None:
    """For as long as this process has the lease. Another may have it, and then this one is its healthy stand-by."""
    lease = Lease(store, watch.JOB, _LEASE_S)
    if not lease.hold():
        health.progress(_PART)
        return
    with _kept(lease) as held, suppress(LeaseLostError):
        log.info("Watching for alerts.")
        watching, warned = Watch(store, policy, lease, clock.now_ms(store)), None
        while held() and not stop.is_set():
            with metrics.STAGE_SECONDS.labels(_PART).time():
                _report(watching.detector, watching.turn(clock.now_ms(store)))
            health.progress(_PART)
            scored = watching.detector.history.scored
            if scored and not warned and (warned := unwatched(policy.topics, scored[max(scored)])):
                log.warning("%s", warned)
            stop.wait(_POLL_S)


def _detect(store: Store, policy: Policy, health: Health, patience: Patience) -> None:
    while not patience.stop.is_set():
        patience(partial(_lead, store, policy, health, patience.stop))
        patience.stop.wait(_POLL_S)


def alert_tasks(store: Store, settings: Settings, health: Health, patience: Patience) -> list[Callable[[], None]]:
    """Each runs until `patience.stop`."""
    health.expect(_PART)
    return [
        partial(_detect, store, parts.policy(settings), health, patience),
        partial(deliver, store, settings, patience.stop),
    ]
