"""From each notice to an outbox entry for every subscription that should hear of it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import msgspec

from tocsin.alerts import register
from tocsin.alerts.delivery import areas
from tocsin.alerts.delivery.message import CANCELS
from tocsin.alerts.delivery.outbox import Entry, Stage, entry_id, load_subscription, order_of
from tocsin.alerts.delivery.subscription import Subscription
from tocsin.alerts.incident import SOURCE_SILENT, Incident, Notice, Status
from tocsin.geo.grid import Grid
from tocsin.store import outbox
from tocsin.store.store import Store


@dataclass(frozen=True)
class Subscriber:
    subscription: Subscription
    touches: Callable[[Incident, Grid], bool]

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
        return Subscriber(subscription, areas.matcher(subscription.area)) if subscription else None


def _entry(subscription: Subscription, notice: Notice, order: int) -> tuple[str, str, bytes]:
    entry = Entry(
        id=entry_id(subscription.id, notice.id),
        order=order,
        notices=(notice,),
        stage=Stage.HELD if subscription.digest else Stage.PENDING,
        queued_ms=order // 1000,
    )
    return subscription.id, entry.id, msgspec.json.encode(entry)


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
            _entry(one.subscription, notice, order)
            for one in everyone
            if one.subscription.id in audience
            or (current and order > one.subscription.after and one.matches(incident, grid))
        ]
        if not outbox.fan_out(store, cursor, at, incident.id, entries):
            return
        cursor = at
