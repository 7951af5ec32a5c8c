"""From each notice to an outbox entry for every subscription that should hear of it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

import msgspec
from msgspec.structs import replace

from tocsin.alerts import register
from tocsin.alerts.delivery import areas
from tocsin.alerts.delivery.message import CANCELS, stands
from tocsin.alerts.delivery.outbox import Entry, entry_id, load_subscription, order_of
from tocsin.alerts.delivery.outcome import Stage
from tocsin.alerts.delivery.subscription import Subscription
from tocsin.alerts.incident import SOURCE_SILENT, Change, Incident, Notice, Status
from tocsin.geo.grid import Grid
from tocsin.store import outbox
from tocsin.store.store import Store


@dataclass(frozen=True)
class Subscriber:
    subscription: Subscription
    touches: Callable[[Incident, Grid], bool]

    @classmethod
    def of(cls, subscription: Subscription) -> Self:
        return cls(subscription, areas.matcher(subscription.area))

    def matches(self, incident: Incident, grid: Grid) -> bool:
        return self.subscription.wants(incident) and (incident.signal == SOURCE_SILENT or self.touches(incident, grid))


class Subscribers:
    """A subscription never changes, so each is read and prepared once."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._known: dict[str, Subscriber] = {}

    def named(self, ids: Iterable[str]) -> dict[str, Subscriber]:
        """Those of `ids` that still exist. The others are forgotten."""
        found = ((name, self._known.get(name) or self._load(name)) for name in ids)
        self._known = {name: subscriber for name, subscriber in found if subscriber}
        return self._known

    def _load(self, name: str) -> Subscriber | None:
        subscription = load_subscription(self._store, name)
        return Subscriber.of(subscription) if subscription else None


def _entry(subscription: Subscription, notice: Notice, order: int, queued_ms: int) -> outbox.Queued:
    entry = Entry(
        id=entry_id(subscription.id, notice.id),
        order=order,
        notices=(notice,),
        stage=Stage.HELD if subscription.digest else Stage.PENDING,
        queued_ms=queued_ms,
    )
    return outbox.Queued(subscription.id, notice.incident.id, entry.id, msgspec.json.encode(entry))


def already_open(store: Store, subscription: Subscription) -> list[outbox.Queued]:
    """For a new subscription, to which silence would otherwise pass for calm."""
    subscriber, grid, now = Subscriber.of(subscription), store.grid(), subscription.created_ms
    return [
        _entry(subscription, Notice(Change.ONGOING, replace(incident, updated_ms=now)), subscription.after, now)
        for incident in register.find(store)
        # Only a live incident's end is announced.
        if incident.live and not incident.exercise and stands(incident) and subscriber.matches(incident, grid)
    ]


def fan_out(store: Store, subscribers: Subscribers, wait_s: float = 0) -> None:
    """The next notices. Where two processes do this, the cursor lets one of them queue each notice."""
    cursor = outbox.cursor(store)
    if not (notices := register.notices(store, cursor, wait_s)):
        return
    everyone, grid = subscribers.named(outbox.versions(store)).values(), store.grid()
    for at, notice in notices:
        incident, order = notice.incident, order_of(at)
        audience = outbox.audience(store, incident.id)
        current = incident.status is Status.OPEN and notice.change not in CANCELS
        entries = [
            _entry(one.subscription, notice, order, order // 1000)
            for one in everyone
            if order > one.subscription.after
            and (one.subscription.id in audience or (current and one.matches(incident, grid)))
        ]
        if not outbox.fan_out(store, cursor, at, entries):
            return
        cursor = at
