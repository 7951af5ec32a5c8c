"""The recent past as the detector holds it in memory."""

from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from operator import attrgetter
from statistics import median_low

import numpy as np

from tocsin.alerts.counting import Array
from tocsin.alerts.floods import echoes
from tocsin.alerts.voices import ECHO_H, Heard, Texts, voices
from tocsin.geo.grid import Grid
from tocsin.store.activity import Activity, activity
from tocsin.store.flagged import Flag, flagged
from tocsin.store.store import Store
from tocsin.weeks import WEEK_HOURS, week_of_hour

BASELINE_H = 28 * 24
SPAN_H = BASELINE_H + WEEK_HOURS + ECHO_H
"""All that judging an hour looks back on."""

_LEAST_SCORED = 20
_FLOOD_CONTEXT = 300
"""Posts of earlier hours. More would make a busy place slow to read."""
_ORDER = attrgetter("order")
_HOUR = attrgetter("hour")


class History:
    """Flagged posts by cell, and the volume of each covered hour."""

    def __init__(self, grid: Grid, signals: Collection[str], only_around: int | None = None) -> None:
        self.grid = grid
        self.activity: dict[int, Activity] = {}
        self.scored: dict[str, Collection[str]] = {}
        """The signals of each week's model."""
        self._signals = frozenset(signals)
        self._only = self.around(only_around) if only_around else None
        self._texts = Texts()
        self._volumes = cache(self._tabulate)
        self._days: defaultdict[int, dict[int, dict[tuple[str, int], dict[str, Array]]]] = defaultdict(dict)
        self._typical: dict[tuple[str, int], float] = {}
        self._repeats: dict[int, Counter[str]] = {}
        self._by_cell: defaultdict[int, list[Heard]] = defaultdict(list)
        self._by_hour: defaultdict[int, dict[tuple[int, int, int | None, int], Heard]] = defaultdict(dict)

    def read(self, store: Store, hours: Collection[int], volumes_only: Collection[int] = ()) -> list[Heard]:
        """Bring these hours up to date, and return the posts that are new."""
        # Volumes come second, so that no post is weighed against a feed that does not count it yet.
        flags = flagged(store, hours)
        self.activity |= activity(store, [*hours, *volumes_only])
        self.scored = {week: model.thresholds for week, model in store.weeks().items()}
        self._volumes.cache_clear()
        return [post for hour in sorted(flags) for post in self.add(hour, flags[hour])]

    def add(self, hour: int, flags: Iterable[Flag]) -> list[Heard]:
        new, known = [], self._by_hour[hour]
        for flag in flags:
            identity = flag.cell, flag.key, flag.author, flag.wording  # a sealed week has no keys
            wanted = not self._signals.isdisjoint(flag.signals) and (not self._only or flag.cell in self._only)
            if wanted and identity not in known:
                known[identity] = post = self._texts.hear(hour, flag)
                insort(self._by_cell[flag.cell], post, key=_ORDER)
                new.append(post)
        touched = {near for post in new for near in self.around(post.flag.cell)}
        for cell in (judged := touched & self.active(hour)):
            self._mark_echoes(cell, hour)
        posts = (self.posts([cell], hour, hour, self._signals) for cell in self.active(hour))
        self._repeats[hour] = Counter(post.flag.source for post in known.values())
        self._repeats[hour].subtract(post.flag.source for own in posts for _, post in voices(own, hour, 1))
        for cell in touched.union(*map(self.around, judged)):
            for day in (hour // 24, (hour + ECHO_H) // 24):
                self._days[day].pop(cell, None)
        if new:
            self._typical = {
                (signal, day): score for (signal, day), score in self._typical.items() if day == hour // 24
            }
        return new

    def _mark_echoes(self, cell: int, hour: int) -> None:
        """Only that hour's, so that later posts never change how an earlier hour was judged."""
        recent = self.posts(self.around(cell), hour - ECHO_H + 1, hour, self._signals)
        if (before := bisect_left(recent, hour, key=_HOUR)) > _FLOOD_CONTEXT:
            recent = recent[bisect_left(recent, recent[before - _FLOOD_CONTEXT].order, key=_ORDER) :]
        flooded = set(map(id, echoes(recent)))
        for post in self.posts([cell], hour, hour, self._signals):
            post.echo = id(post) in flooded

    def forget(self, before: int) -> None:
        self.activity = {hour: seen for hour, seen in self.activity.items() if hour >= before}
        self._repeats = {hour: repeats for hour, repeats in self._repeats.items() if hour >= before}
        self._days = defaultdict(dict, {day: known for day, known in self._days.items() if 24 * day >= before})
        gone = [self._by_hour.pop(hour) for hour in list(self._by_hour) if hour < before]
        for cell in {cell for hour in gone for cell, *_ in hour}:
            if kept := [post for post in self._by_cell.pop(cell) if post.hour >= before]:
                self._by_cell[cell] = kept

    def covers(self, hour: int, signal: str) -> bool:
        return hour in self.activity and signal in self.scored.get(week_of_hour(hour), ())

    def _volume(self, source: str, hour: int) -> int:
        """Without the flagged posts that were no voice, so that a flood cannot drown a report by raising the feed."""
        volumes, repeats = self.activity[hour].volumes, self._repeats.get(hour, Counter())
        return sum(max(posts - repeats[name], 1) for name, posts in volumes.items() if source in (name, ""))

    def _tabulate(self, source: str, signal: str, week: int) -> Array:
        hours = range(week * WEEK_HOURS, (week + 1) * WEEK_HOURS)
        return np.array([self._volume(source, hour) if self.covers(hour, signal) else 0 for hour in hours], float)

    def volumes(self, source: str, signal: str, first: int, last: int) -> Array:
        """Posts in each hour, and 0 where none was scored for the signal. No source stands for all of them."""
        weeks = [self._volumes(source, signal, week) for week in range(first // WEEK_HOURS, last // WEEK_HOURS + 1)]
        return np.concatenate(weeks)[first % WEEK_HOURS :][: last + 1 - first]

    def active(self, hour: int) -> set[int]:
        """The cells with a flagged post in that hour."""
        return {cell for cell, *_ in self._by_hour.get(hour, ())}

    def around(self, cell: int) -> list[int]:
        """The cell and its neighbours."""
        row, column = self.grid.position(cell)
        rows = range(max(row - 1, 0), min(row + 2, self.grid.rows))
        return [at * self.grid.columns + (column + step) % self.grid.columns + 1 for at in rows for step in (-1, 0, 1)]

    def _everywhere(self, signal: str, first: int, last: int) -> Iterator[Heard]:
        posts = (post for hour in range(first, last + 1) for post in self._by_hour.get(hour, {}).values())
        return (post for post in posts if signal in post.flag.signals)

    def flags(self, signal: str, first: int, last: int) -> Counter[int]:
        """Flagged posts by cell."""
        return Counter(post.flag.cell for post in self._everywhere(signal, first, last))

    def typical_score(self, signal: str, day: int) -> float:
        """Of the distinct flagged texts in the 28 days before, or 0 if there are too few to tell."""
        if (signal, day) not in self._typical:
            posts = self._everywhere(signal, 24 * day - BASELINE_H, 24 * day - 1)
            scores = {post.text: post.flag.scores[signal] for post in posts if post.flag.key and not post.echo}
            self._typical[signal, day] = median_low(scores.values()) if len(scores) >= _LEAST_SCORED else 0
        return self._typical[signal, day]

    def posts(self, cells: Iterable[int], first: int, last: int, signals: Iterable[str]) -> list[Heard]:
        """Those flagged for any of the signals, in order of time. Both hours are included."""
        found: list[Heard] = []
        for posts in filter(None, map(self._by_cell.get, cells)):
            found += posts[bisect_left(posts, first, key=_HOUR) : bisect_left(posts, last + 1, key=_HOUR)]
        lacks = frozenset(signals).isdisjoint
        return sorted((post for post in found if not lacks(post.flag.signals)), key=_ORDER)

    def _day(self, cell: int, signal: str, window_h: int, day: int) -> dict[str, Array]:
        known = self._days[day].setdefault(cell, {})
        if (signal, window_h) not in known:
            counts = known[signal, window_h] = {}
            posts = self.posts(self.around(cell), 24 * day - ECHO_H, 24 * day + 23, {signal})
            for window, post in voices(posts, 24 * day, window_h):
                if window >= 0:
                    counts.setdefault(post.flag.source, np.zeros(24))[post.hour % 24] += 1
        return known[signal, window_h]

    def voices(self, cell: int, signal: str, window_h: int, first: int, last: int) -> dict[str, Array]:
        """By source and hour, around a cell. A speaker counts once in each window from midnight on."""
        days = range(first // 24, last // 24 + 1)
        found: defaultdict[str, Array] = defaultdict(lambda: np.zeros((len(days), 24)))
        for row, day in enumerate(days):
            for source, counts in self._day(cell, signal, window_h, day).items():
                found[source][row] = counts
        cut = {source: counts.ravel()[first % 24 :][: last + 1 - first] for source, counts in found.items()}
        return {source: counts for source, counts in cut.items() if counts.any()}
