"""Coordinated shares for live incidents. On a busy feed they take seconds, and no alert may wait for that."""

import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait

from tocsin.alerts.evidence import coordinated
from tocsin.alerts.history import BASELINE_H
from tocsin.alerts.incident import Incident, Status
from tocsin.store.store import Store

_OPEN_H = 24
"""While an incident is open, its share is that of its latest posts."""


class Shares:
    def __init__(self, store: Store, wait_s: float) -> None:
        self._store = store
        self._wait_s = wait_s
        self._left_s = wait_s
        self._pool = ThreadPoolExecutor(1, "shares")
        self._pending: dict[str, Future[float | None]] = {}

    def of(self, incident: Incident) -> float | None:
        """Its new share if that comes in time, or else its last."""
        if outdated := self._pending.pop(incident.id, None):
            outdated.cancel()
        hours, began = _OPEN_H if incident.status is Status.OPEN else BASELINE_H, time.monotonic()
        wait([share := self._pool.submit(coordinated, self._store, incident, hours)], max(self._left_s, 0))
        self._left_s -= time.monotonic() - began
        if share.done():
            return share.result()
        self._pending[incident.id] = share
        return incident.coordinated

    def late(self) -> Iterator[tuple[str, float | None]]:
        """Those that have come since, by incident. `of` may then wait again, for `wait_s` in all."""
        self._left_s = self._wait_s
        for incident_id in [key for key, share in self._pending.items() if share.done()]:
            yield incident_id, self._pending.pop(incident_id).result()
