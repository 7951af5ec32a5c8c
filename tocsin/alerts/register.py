"""The incidents in a store, and the news of them."""

import msgspec
from msgspec.structs import replace

from tocsin.alerts.incident import Change, Incident, Notice
from tocsin.store import incidents
from tocsin.store.incidents import Entry, Stream
from tocsin.store.lease import Lease
from tocsin.store.store import Store


def get(store: Store, incident_id: str) -> Incident | None:
    return next((msgspec.json.decode(body, type=Incident) for body in incidents.load(store, [incident_id])), None)


def save(
    store: Store, incident: Incident, change: Change | None = None, *, lease: Lease | None = None, verdict: bytes = b""
) -> Incident | None:
    """Store the next revision, or return None if someone else got there first.

    Subscribers hear of `change` only if the incident is live and no exercise.
    """
    saved = replace(incident, revision=incident.revision + 1)
    notice = msgspec.json.encode(Notice(change, saved)) if change and saved.live and not saved.exercise else b""
    entry = Entry(saved.id, saved.raised_ms, saved.revision, msgspec.json.encode(saved))
    return saved if incidents.save(store, entry, notice, verdict, lease) else None


def notices(store: Store, cursor: str = incidents.START, wait_s: float = 0) -> list[tuple[str, Notice]]:
    """The next notices in order, each with the cursor to go on from. The first part of a cursor is its time in ms."""
    entries = incidents.read(store, Stream.NOTICES, cursor, wait_s)
    return [(at, msgspec.json.decode(body, type=Notice)) for at, body in entries]
