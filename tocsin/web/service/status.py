"""Whether the feeds and the pipeline are alive. The server's own health is only that the store answers."""

from dataclasses import dataclass

from tocsin.store import clock, volumes, watch
from tocsin.store import feeds as stored
from tocsin.store.lease import is_held
from tocsin.web.site import Check, Site
from tocsin.weeks import HOUR_MS, WEEK_HOURS, week_of_hour

HOURS = 48


@dataclass(frozen=True)
class Collector:
    name: str
    alive: bool
    heard_ms: int | None
    post_ms: int | None


@dataclass(frozen=True)
class Source:
    name: str
    hourly: list[int]
    """Its posts, placed or not, in each of the hours up to `latest_ms`."""


@dataclass(frozen=True)
class Feeds:
    now_ms: int
    exercise: bool
    detecting: bool
    latest_ms: int | None
    """The end of the last hour with posts."""
    collectors: list[Collector]
    sources: list[Source]


def feeds(site: Site) -> Feeds:
    store, now = site.store, clock.now_ms(site.store)
    collectors = [
        Collector(name, feed.is_alive(now, site.settings.stall_s), feed.heard_ms, feed.post_ms)
        for name, feed in stored.feeds(store).items()
    ]
    last = volumes.latest_hour(store)
    hours = range(0) if last is None else range(last + 1 - HOURS, last + 1)
    # A source that has stopped stays in sight for a week or more.
    recent = {week_of_hour(hour - back) for hour in hours for back in (0, WEEK_HOURS)}
    weeks = [volumes.volumes(store, week) for week in recent]
    sources = [
        Source(name, [sum(week.get(name, {}).get(hour, 0) for week in weeks) for hour in hours])
        for name in sorted(set().union(*weeks))
    ]
    latest_ms = hours.stop * HOUR_MS or None
    return Feeds(now, store.is_exercise(), is_held(store, watch.JOB), latest_ms, collectors, sources)


def checks(site: Site) -> list[Check]:
    """Those of `tocsin doctor` that load no model, as they were up to 15 seconds ago."""
    return site.checks()
