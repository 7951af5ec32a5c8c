"""Gives each subscription with something due a thread of its own, so that none waits for another's receiver."""

import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial

from tocsin.alerts.delivery import metrics
from tocsin.alerts.delivery.courier import Courier, Rest
from tocsin.alerts.delivery.fan_out import Subscribers, fan_out
from tocsin.alerts.delivery.settings import DeliverySettings
from tocsin.errors import UnavailableError
from tocsin.store import outbox
from tocsin.store.store import Store
from tocsin.weeks import now_ms

_ROUND_S = 0.2
_OUTAGE_S = 1
_RECORD_EVERY_S = 0.1
_FINISH_S = 5


class Dispatcher:
    def __init__(self, store: Store, settings: DeliverySettings, stop: threading.Event) -> None:
        self._store, self._settings, self._stop = store, settings, stop
        self._subscribers = Subscribers(store)
        # Failing subscriptions queue for the store among themselves.
        self._for_working, self._for_failing = outbox.Rationed(store, 8), outbox.Rationed(store, 2)
        self._working: dict[str, Future[Rest]] = {}
        self._rests: dict[str, Rest] = {}

    def round(self) -> None:
        """Waits a moment for a notice. Raises `UnavailableError`, and any fault of a courier's."""
        try:
            fan_out(self._store, self._subscribers, _ROUND_S)
            self._dispatch()
        except UnavailableError:
            # The couriers that have an outcome to record must reach the store first, or it would be sent again.
            self._stop.wait(_OUTAGE_S)
            raise
        self._measure()

    def finish(self) -> None:
        """Let attempts under way be recorded, so that a clean restart repeats none."""
        deadline = time.monotonic() + _FINISH_S
        while time.monotonic() < deadline and not all(future.done() for future in self._working.values()):
            time.sleep(0.02)

    def _dispatch(self) -> None:
        for name in [name for name, future in self._working.items() if future.done()]:
            with suppress(UnavailableError):  # its outbox is still due
                self._rests[name] = self._working.pop(name).result()
        versions, now = outbox.versions(self._store), now_ms()
        for name in self._rests.keys() - versions.keys():
            del self._rests[name]
        subscribers = self._subscribers.named(versions)
        for name in sorted(subscribers, key=lambda name: self._rests.setdefault(name, Rest()).health != "working"):
            rest, subscriber = self._rests[name], subscribers[name]
            if name not in self._working and rest.is_over(versions[name], now):
                report = partial(self._rests.__setitem__, name)
                store = self._for_working if rest.health == "working" else self._for_failing
                courier = Courier(store, subscriber.subscription, self._settings, now_ms, self._persist, report)
                self._working[name] = Future()
                threading.Thread(target=self._work, args=[courier, self._working[name]], daemon=True).start()

    def _work(self, courier: Courier, future: Future[Rest]) -> None:
        try:
            future.set_result(courier.work(self._stop))
        except Exception as error:  # noqa: BLE001
            future.set_exception(error)

    def _persist(self, step: Callable[[], None]) -> None:
        while True:
            try:
                return step()
            except UnavailableError:
                if self._stop.wait(_RECORD_EVERY_S):
                    raise

    def _measure(self) -> None:
        rests = list(self._rests.values())
        queued_ms = [time_ms for rest in rests for time_ms in rest.queued_ms]
        metrics.PENDING.set(len(queued_ms))
        metrics.OLDEST.set((now_ms() - min(queued_ms)) / 1000 if queued_ms else 0)
        counts = Counter(rest.health for rest in rests)
        for state in ("working", "failing", "disabled"):
            metrics.SUBSCRIPTIONS.labels(state).set(counts[state])
