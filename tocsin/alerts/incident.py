"""What the detector raises and what subscribers are told. Neither holds a post's text or an author."""

import hashlib
from datetime import UTC, datetime
from enum import StrEnum

from msgspec import Struct

from tocsin.records import Basis

SOURCE_SILENT = "source_silent"
AREA_SILENT = "area_silent"
"""The signals of feed alerts."""


class Kind(StrEnum):
    REPORT = "report"
    """Posts say that violence has happened."""
    WARNING = "warning"
    """Posts use language that can come before violence. Nothing is known to have happened."""
    FEED = "feed"
    """Posts have stopped, so calm cannot be assumed."""


class Severity(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"

    @property
    def rank(self) -> int:
        return list(Severity).index(self)


class Status(StrEnum):
    OPEN = "open"
    CLOSED = "closed"
    WITHDRAWN = "withdrawn"
    """It was provisional, and did not hold when its hour closed."""


class Verdict(StrEnum):
    """An officer's word on an incident."""

    ACKNOWLEDGED = "acknowledged"
    CONFIRMED = "confirmed"
    DISMISSED = "dismissed"
    """Not worth attention: subscribers hear no more of it unless it escalates or reopens."""
    RETRACTED = "retracted"
    """False: subscribers are told so. It too comes back if it escalates or reopens."""


class Change(StrEnum):
    RAISED = "raised"
    CONFIRMED = "confirmed"
    """The counts held when the hour closed. No person has checked it."""
    ESCALATED = "escalated"
    VERIFIED = "verified"
    """An officer confirmed it."""
    ONGOING = "ongoing"
    """Another week has passed, and it is still open."""
    CLOSED = "closed"
    REOPENED = "reopened"
    WITHDRAWN = "withdrawn"
    RETRACTED = "retracted"


def timestamp(time_ms: int) -> str:
    return datetime.fromtimestamp(time_ms // 1000, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def make_id(kind: Kind, subject: object, hour: int) -> str:
    """The same for the same first hour at the same place, whoever detects it and however often."""
    digest = hashlib.blake2b(f"{subject}:{hour}".encode(), digest_size=3).hexdigest()
    return f"{kind[0].upper()}{datetime.fromtimestamp(hour * 3600, UTC):%y%m%d}-{digest}"


class Incident(Struct, frozen=True, kw_only=True):
    id: str
    kind: Kind
    signal: str
    """The signal that describes it best."""
    signals: tuple[str, ...] = ()
    """Every signal that is unusual there, `signal` among them."""
    place: str
    """A town, or for a silent source its name."""
    country: str | None = None
    lat: float | None = None
    lon: float | None = None
    """None only for a silent source."""
    cell: int = 0
    """The one with most of its first voices. `lat` and `lon` are its centre."""
    cells: tuple[int, ...] = ()
    radius_km: float = 0
    """A circle this wide around `lat` and `lon` covers the cells."""
    severity: Severity
    status: Status = Status.OPEN
    provisional: bool = False
    """Raised within an hour that has not closed yet."""
    verdict: Verdict | None = None
    observed: int
    expected: float
    window_h: int = 1
    """Voices seen and expected in this many hours, as of its raising or last escalation. Feed alerts count posts."""
    voices: int = 0
    """All that it has drawn so far, or in its last 28 days."""
    raised_ms: int
    updated_ms: int
    """The time of its last change."""
    since_ms: int = 0
    until_ms: int = 0
    """The period of its posts."""
    surge_hour: int = 0
    """The last hour, counted from 1970, that was unusual against the days before it."""
    usual: float = 0
    """The place's voices for each post of the feed before the incident. It stays open while they are well above."""
    reminders: int = 0
    revision: int = 0
    """Grows by one each time it is saved, and is 0 before that."""
    coordinated: float | None = None
    """The share of its posts that belong to a campaign, if that is known."""
    located: dict[Basis, int] = {}
    """How many of its posts were placed in each way."""
    live: bool = False
    """Whether a live detector announced it. Only then do subscribers hear of it."""
    exercise: bool = False

    @property
    def raised_at(self) -> str:
        return timestamp(self.raised_ms)


class Notice(Struct, frozen=True):
    """An incident as it stood after a change that subscribers should hear of."""

    change: Change
    incident: Incident

    @property
    def id(self) -> str:
        return f"{self.incident.id}-{self.incident.revision}"
