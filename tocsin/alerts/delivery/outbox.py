"""One subscription's notifications: those to come, those settled, and what it has been told."""

import hashlib
from typing import Self

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tocsin.alerts.delivery.outcome import Stage
from tocsin.alerts.delivery.subscription import Subscription
from tocsin.alerts.incident import Notice
from tocsin.store import outbox
from tocsin.store.store import Store


class Period(Struct, frozen=True):
    """What a digest covers."""

    name: str
    """The subscription's, since an empty digest speaks only for its own area."""
    since_ms: int
    until_ms: int
    hours: int
    hours_with_posts: int
    unchanged: tuple[str, ...] = ()
    """The incidents that it repeats from the digest before."""


class Entry(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    order: int
    notices: tuple[Notice, ...]
    """One, unless this is a digest."""
    period: Period | None = None
    stage: Stage = Stage.PENDING
    queued_ms: int
    """Retries are counted from here."""
    attempts: int = 0
    tried_ms: int = 0
    """For a held entry, when it was last put in a digest."""
    tried_before: int = 0
    """The order of the newest entry when it was last tried."""
    due_ms: int = 0
    problem: str = ""
    rejected: bool = False
    """The receiver objected to this very message."""

    @property
    def incidents(self) -> set[str]:
        return {notice.incident.id for notice in self.notices}

    @property
    def time_ms(self) -> int:
        return self.period.until_ms if self.period else self.notices[0].incident.updated_ms


class State(Struct, omit_defaults=True):
    disabled: bool = False
    paused_until_ms: int = 0
    """As the receiver asked."""
    failures: int = 0
    """In a row."""
    failed_ms: int = 0
    resume_ms: int = 0
    """A receiver that is down gets one attempt after each pause, however much is waiting for it."""
    claim: str = ""
    claimed_until_ms: int = 0
    """One process is sending. If it dies, another goes on from this time."""
    digested_ms: int = 0
    problem: str = ""
    """Why the last attempt failed, if it did."""

    @property
    def health(self) -> str:
        return "disabled" if self.disabled else "failing" if self.problem else "working"


class Reference(Struct, frozen=True, array_like=True):
    id: str
    time_ms: int


class Told(Struct, frozen=True):
    """What a subscriber has, or may have, received about an incident."""

    revision: int = 0
    references: tuple[Reference, ...] = ()
    """Empty again after a cancel."""


def order_of(cursor: str) -> int:
    time_ms, count = map(int, cursor.split("-"))
    return 1000 * time_ms + count


def entry_id(subscription: str, subject: str) -> str:
    return "msg_" + hashlib.sha256(f"{subscription} {subject}".encode()).hexdigest()[:24]


def load_subscription(store: Store, subscription: str) -> Subscription | None:
    body = outbox.load(store, subscription)
    return msgspec.json.decode(body, type=Subscription) if body else None


class Outbox:
    """A snapshot to change. `commit` stores every change, or none if anyone else changed the outbox meanwhile."""

    def __init__(self, store: Store, subscription: str, version: int, state: State, pending: list[Entry]) -> None:
        self._store, self._subscription, self.version = store, subscription, version
        self.state = state
        self.pending = {entry.id: entry for entry in sorted(pending, key=lambda entry: entry.order)}
        self._edit = outbox.Edit(msgspec.json.encode(state))

    @classmethod
    def open(cls, store: Store, subscription: str) -> Self | None:
        """None if the subscription is gone."""
        if not (stored := outbox.read(store, subscription)):
            return None
        version, state, pending = stored
        entries = [msgspec.json.decode(body, type=Entry) for body in pending]
        return cls(store, subscription, version, msgspec.json.decode(state or b"{}", type=State), entries)

    def queue(self) -> list[Entry]:
        """In order, without those held for a digest."""
        return sorted((entry for entry in self.pending.values() if entry.stage is Stage.PENDING), key=lambda e: e.order)

    def history(self) -> list[Entry]:
        return [msgspec.json.decode(body, type=Entry) for body in outbox.settled(self._store, self._subscription)]

    def told(self, incident: str) -> Told:
        return msgspec.json.decode(outbox.told(self._store, self._subscription, incident) or b"{}", type=Told)

    def tell(self, incident: str, told: Told) -> None:
        self._edit.told[incident] = msgspec.json.encode(told)

    def put(self, entry: Entry) -> None:
        self.pending[entry.id] = entry
        self._edit.pending[entry.id] = msgspec.json.encode(entry)

    def drop(self, entry: Entry) -> None:
        del self.pending[entry.id]
        self._edit.pending.pop(entry.id, None)
        self._edit.dropped.append(entry.id)

    def settle(self, entry: Entry, stage: Stage, problem: str = "") -> None:
        self.drop(entry)
        self._edit.settled[msgspec.json.encode(replace(entry, stage=stage, problem=problem, due_ms=0))] = entry.order

    def revive(self, entry: Entry, now_ms: int) -> None:
        """From the history."""
        self._edit.unsettled.append(msgspec.json.encode(entry))
        self.put(replace(entry, stage=Stage.PENDING, queued_ms=now_ms, rejected=False))

    @property
    def changed(self) -> bool:
        return self._edit != outbox.Edit(msgspec.json.encode(self.state))

    def commit(self) -> bool:
        change = replace(self._edit, state=msgspec.json.encode(self.state))
        return outbox.edit(self._store, self._subscription, self.version, change)
