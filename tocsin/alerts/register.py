"""The incidents in a store, and the news of them."""

from collections.abc import Collection, Iterator
from itertools import islice

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tocsin.alerts.incident import Change, Incident, Kind, Notice, Severity, Status, Verdict
from tocsin.errors import InputError
from tocsin.store import incidents
from tocsin.store.incidents import Entry, Stream
from tocsin.store.lease import Lease
from tocsin.store.store import Store


class Filter(Struct, frozen=True):
    """Whatever is left empty matches all."""

    first_ms: int | None = None
    last_ms: int | None = None
    """Of the time when it was raised, both included."""
    kinds: Collection[Kind] = ()
    signals: Collection[str] = ()
    statuses: Collection[Status] = ()
    verdicts: Collection[Verdict | None] = ()
    countries: Collection[str] = ()
    severity: Severity = Severity.LOW
    """The least."""
    cell: int | None = None
    box: tuple[float, float, float, float] | None = None
    """West, south, east and north. A silent source lies in none."""

    def _encloses(self, incident: Incident) -> bool:
        if self.box is None or incident.lat is None or incident.lon is None:
            return self.box is None
        west, south, east, north = self.box
        return south <= incident.lat <= north and (incident.lon - west) % 360 <= east - west + 360 * (east < west)

    def admits(self, incident: Incident) -> bool:
        choices: list[tuple[object, Collection[object]]] = [
            (incident.kind, self.kinds),
            (incident.status, self.statuses),
            (incident.verdict, self.verdicts),
            (incident.country, self.countries),
        ]
        return (
            all(not allowed or value in allowed for value, allowed in choices)
            and (not self.signals or any(signal in self.signals for signal in (incident.signal, *incident.signals)))
            and incident.severity.rank >= self.severity.rank
            and (self.cell is None or self.cell in incident.cells)
            and self._encloses(incident)
        )


def find(store: Store, wanted: Filter | None = None) -> Iterator[Incident]:
    """The latest first."""
    wanted = wanted or Filter()
    stored = incidents.raised(store, wanted.first_ms, wanted.last_ms)
    return filter(wanted.admits, (msgspec.json.decode(body, type=Incident) for body in stored))


def page(store: Store, wanted: Filter, limit: int, after: tuple[int, str] | None = None) -> list[Incident]:
    """`after` is the `raised_ms` and `id` that the page before ended with, so new incidents shift nothing."""
    if after and (wanted.last_ms is None or after[0] < wanted.last_ms):
        wanted = replace(wanted, last_ms=after[0])
    return list(islice((one for one in find(store, wanted) if not after or (one.raised_ms, one.id) < after), limit))


def get(store: Store, incident_id: str) -> Incident | None:
    return next((msgspec.json.decode(body, type=Incident) for body in incidents.load(store, [incident_id])), None)


def require(store: Store, incident_id: str) -> Incident:
    if incident_id.isprintable() and (incident := get(store, incident_id)):
        return incident
    raise InputError(f'There is no alert "{incident_id}". `tocsin alerts list` shows their ids.')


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


def changes(store: Store, cursor: str, wait_s: float = 0) -> list[tuple[str, str, Incident | None]]:
    """Every save, be it by a scan or an officer: the next cursor, the id, and the incident now, unless it is gone.

    `tocsin.store.incidents.end` gives the cursor to start from.
    """
    entries = incidents.read(store, Stream.CHANGES, cursor, wait_s)
    return [(at, body.decode(), get(store, body.decode())) for at, body in entries]
