"""What every open page watches, read from the store once for all of them."""

import asyncio
import time
from dataclasses import dataclass

from tocsin.alerts import register
from tocsin.alerts.incident import Incident, Kind
from tocsin.errors import UnavailableError
from tocsin.store import incidents
from tocsin.web.dashboard import alerts
from tocsin.web.service import maps, status
from tocsin.web.site import Site
from tocsin.weeks import HOUR_MS

BEAT_S = 2
_FRESH_S = 1.5
_PATIENCE_S = 10
_STALE_MS = 2 * HOUR_MS
_STOPPED_S = 10


@dataclass(frozen=True)
class Beat:
    feeds: status.Feeds
    calendar: maps.Calendar
    alerts: dict[str, Incident]
    """By id, the latest first."""
    stopped: bool = False
    """The store's clock stands still, as an exercise's does at its end."""

    @property
    def now_ms(self) -> int:
        return self.feeds.now_ms

    def stamp(self, every_s: int) -> object:
        """Changes that often by the store's clock. An exercise's may stop, so there the wall's counts too."""
        return self.now_ms // 1000 // every_s, self.feeds.exercise and time.monotonic() // every_s

    @property
    def is_stale(self) -> bool:
        return self.feeds.latest_ms is not None and self.now_ms - self.feeds.latest_ms > _STALE_MS

    @property
    def is_archive(self) -> bool:
        """It has old posts, and no sign of anything that would bring or watch new ones."""
        feeds = self.feeds
        return self.is_stale and not (feeds.collectors or feeds.detecting or feeds.exercise)

    @property
    def last_alert(self) -> Incident | None:
        return next((alert for alert in self.alerts.values() if alert.kind is not Kind.FEED), None)

    @property
    def home_week(self) -> str | None:
        """An archive opens at its last alert, since its last week may hold next to nothing."""
        week = alerts.week_of(self.last_alert) if self.is_archive and self.last_alert else None
        return week if week in self.calendar.weeks else self.calendar.latest


class Pulse:
    """Reads only when a page asks, and one read at a time however long the store takes."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._reading: asyncio.Task[Beat] | None = None
        self._began_s = 0.0
        self._cursor = ""
        self._clock_ms, self._moved_s = 0, 0.0
        self._alerts: dict[str, Incident] = {}

    def _read(self) -> Beat:
        store = self._site.store
        if (cursor := incidents.end(store, incidents.Stream.CHANGES)) != self._cursor:
            self._alerts, self._cursor = {incident.id: incident for incident in register.find(store)}, cursor
        feeds = status.feeds(self._site)
        if feeds.now_ms != self._clock_ms:
            self._clock_ms, self._moved_s = feeds.now_ms, time.monotonic()
        stopped = time.monotonic() - self._moved_s > _STOPPED_S
        return Beat(feeds, maps.weeks(self._site), self._alerts, stopped)

    def expire(self) -> None:
        self._began_s = 0

    async def beat(self) -> Beat:
        if not self._reading or (self._reading.done() and time.monotonic() - self._began_s > _FRESH_S):
            self._reading, self._began_s = asyncio.create_task(asyncio.to_thread(self._read)), time.monotonic()
        try:
            return await asyncio.wait_for(asyncio.shield(self._reading), _PATIENCE_S)
        except TimeoutError:
            raise UnavailableError(f"The store has not answered for {_PATIENCE_S} seconds.") from None
