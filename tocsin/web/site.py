"""All that one server works with. `tocsin.app.serving` supplies the parts that this package may not import."""

import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from prometheus_client import CollectorRegistry

from tocsin.alerts.campaigns.summary import Summary
from tocsin.alerts.delivery.desk import Desk
from tocsin.alerts.policy import Namer
from tocsin.geo.atlas import Atlas
from tocsin.records import Batch
from tocsin.settings import Settings
from tocsin.store.store import Store
from tocsin.store.week_tables import WeekTables
from tocsin.streams.hashing import Hasher
from tocsin.web.memo import Memo
from tocsin.web.service.broadcast import Broadcast
from tocsin.web.slots import Slots
from tocsin.web.tokens import Keyring

Sink = Callable[[Batch], Counter[str] | None]
"""Returns once the batch is durable: with what became of its posts, or with None if Kafka has it."""


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str
    """With the remedy, if it failed."""


@dataclass(frozen=True, kw_only=True)
class Site:
    store: Store
    settings: Settings
    stop: threading.Event
    keyring: Keyring
    weeks: WeekTables
    desk: Desk
    broadcast: Broadcast
    atlas: Callable[[], Atlas]
    name: Namer
    hasher: Callable[[], Hasher]
    sink: Sink
    checks: Callable[[], list[Check]]
    registry: CollectorRegistry = field(default_factory=CollectorRegistry)
    """What `/metrics` shows beside the process's own."""
    campaigns: Memo[list[Summary]] = field(default_factory=lambda: Memo(60))
    uploads: Slots = field(default_factory=lambda: Slots(32, "uploads"))
    streams: Slots = field(default_factory=lambda: Slots(100, "event streams"))
