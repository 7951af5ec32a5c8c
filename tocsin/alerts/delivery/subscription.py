"""Who wants to hear of what, and how. A repr shows no secret."""

from datetime import datetime, time, timedelta
from enum import StrEnum
from zoneinfo import ZoneInfo

from msgspec import Struct

from tocsin.alerts.delivery.areas import Area, Everywhere
from tocsin.alerts.incident import Incident, Kind, Severity


class Origin(StrEnum):
    OPERATOR = "operator"
    """Made on the command line, by someone who can reach the machine's network anyway."""
    API = "api"


class Webhook(Struct, frozen=True, tag="webhook"):
    url: str
    secret: str = ""
    """One is made if none is given."""
    cap: bool = False
    """The body is CAP 1.2 rather than JSON."""

    def __repr__(self) -> str:
        return "Webhook(...)"


class Email(Struct, frozen=True, tag="email"):
    """Goes through the operator's mail server."""

    address: str


class Service(Struct, frozen=True, tag="apprise"):
    url: str

    def __repr__(self) -> str:
        return "Service(...)"


Channel = Webhook | Email | Service


class Daily(Struct, frozen=True):
    hour: int
    timezone: str = "UTC"

    def __str__(self) -> str:
        return f"{self.hour:02}:00 {self.timezone}"

    def _on(self, time_ms: int, days: int) -> int:
        zone = ZoneInfo(self.timezone)
        day = datetime.fromtimestamp(time_ms / 1000, zone).date() + timedelta(days)
        return int(datetime.combine(day, time(self.hour), zone).timestamp()) * 1000

    def last_ms(self, now_ms: int) -> int:
        return max(due for days in (-2, -1, 0) if (due := self._on(now_ms, days)) <= now_ms)

    def next_ms(self, now_ms: int) -> int:
        return min(due for days in (0, 1, 2) if (due := self._on(now_ms, days)) > now_ms)


class Wish(Struct, frozen=True, kw_only=True):
    """What a subscriber chooses."""

    channel: Channel
    name: str = ""
    area: Area = Everywhere()
    signals: tuple[str, ...] = ()
    """Signals, or `reports` and `warnings` for all of a kind. Empty for all."""
    severity: Severity = Severity.LOW
    feed_alerts: bool = True
    digest: Daily | None = None

    def wants(self, incident: Incident) -> bool:
        """Wherever it is. A silent feed hides incidents of every signal and severity, so those do not filter it."""
        if incident.kind is Kind.FEED:
            return self.feed_alerts
        named = not self.signals or {incident.signal, *incident.signals, f"{incident.kind}s"} & set(self.signals)
        return bool(named) and incident.severity.rank >= self.severity.rank


class Subscription(Wish, frozen=True, kw_only=True):
    id: str
    origin: Origin
    created_ms: int
    after: int
    """The place in the order of the last notice before it was made."""
