"""The feeds as an officer sees them: each collector, and each source of posts that is not one collector's."""

from collections import Counter
from typing import NamedTuple

from tocsin.alerts.incident import SOURCE_SILENT, Status
from tocsin.web.dashboard import alerts, words
from tocsin.web.dashboard.pulse import Beat
from tocsin.web.service.status import Collector
from tocsin.weeks import HOUR_MS


class Feed(NamedTuple):
    name: str
    tone: str
    state: str
    heard: str
    posted: str
    hourly: list[int] | None
    """None if its posts are counted in another row."""


def _source(collector: Collector) -> str:
    """A collector is named like `mastodon:example.org`. Posts and silences go by the platform alone."""
    return collector.name.partition(":")[0]


def silent_feeds(beat: Beat) -> list[str]:
    """Those that have lost their connection or bring no posts. A verdict clears only a source that none collects."""
    hushed = [one for one in beat.alerts.values() if one.signal == SOURCE_SILENT and one.status is Status.OPEN]
    collectors, sources = beat.feeds.collectors, {alert.place for alert in hushed}
    uncollected = {alert.place for alert in hushed if alerts.stands(alert)} - set(map(_source, collectors))
    return sorted(uncollected | {one.name for one in collectors if not one.alive or _source(one) in sources})


def _last_hour(hourly: list[int], latest_ms: int | None) -> str:
    empty = next((back for back, posts in enumerate(reversed(hourly)) if posts), None)
    if empty is None or latest_ms is None:
        return "–"
    return f"in the hour from {words.brief_moment(latest_ms - (empty + 1) * HOUR_MS, with_hour=True)}"


def feeds_of(beat: Beat) -> list[Feed]:
    silent, sharing = silent_feeds(beat), Counter(map(_source, beat.feeds.collectors))
    volumes = {source.name: source.hourly for source in beat.feeds.sources}
    rows = []
    for one in beat.feeds.collectors:
        state = "Disconnected" if not one.alive else "Silent" if one.name in silent else "Alive"
        heard, posted = (words.ago(at, beat.now_ms) for at in (one.heard_ms, one.post_ms))
        hourly = volumes.get(_source(one)) if sharing[_source(one)] == 1 else None
        rows.append(Feed(one.name, "bad" if one.name in silent else "good", state, heard, posted, hourly))
    for name in {*volumes, *silent} - {row.name for row in rows}:
        if name in silent and not beat.is_archive:
            tone, state = "bad", "Silent"
        else:
            tone, state = "still", "Its feeds together" if sharing[name] else "From a file or the API"
        if sharing[name] != 1:
            posted = _last_hour(volumes.get(name, []), beat.feeds.latest_ms)
            rows.append(Feed(name, tone, state, "–", posted, volumes.get(name)))
    return sorted(rows)
