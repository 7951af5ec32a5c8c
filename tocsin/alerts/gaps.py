"""Telling an outage from the pauses that a stream of posts always has."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from tocsin.alerts.counting import Array

_TRICKLE = 0.05
"""An hour with no more than this share of the median hour's posts is silent."""
_LULL = 0.25
"""Past hours under this share count as pauses, as a night that nearly fell silent shows that the next one may."""
_MIN_MISSING = 30
_PAUSE_RANK = 3
"""The two longest pauses of the past may have been outages themselves."""


@dataclass(frozen=True)
class Gap:
    since: int
    """Its first hour."""
    observed: int
    expected: float


@dataclass(frozen=True)
class Rhythm:
    trickle: float
    pause_h: int
    hourly: float
    feed_hourly: float

    @classmethod
    def of(cls, posts: Array, feed: Array, least_h: int) -> Self | None:
        """From a stream's posts in each past hour, and those of the feed that it is part of."""
        if not posts.any():
            return None
        median = float(np.median(posts[posts > 0]))
        alive = np.flatnonzero(posts > _LULL * median)
        if len(alive) < least_h:
            return None
        span = slice(alive[0], alive[-1] + 1)
        # The median day, because the posts about one event do not make a place busy.
        days = np.array_split(posts[span], max(len(posts[span]) // 24, 1))
        hourly = float(np.median([day.sum() / len(day) for day in days]))
        pause_h = int(np.sort(np.diff(alive) - 1)[-_PAUSE_RANK:][0])
        return cls(_TRICKLE * median, pause_h, hourly, float(feed[span].mean()))

    def gap(self, latest_first: Iterable[tuple[int, int, int]], least_h: int) -> Gap | None:
        """The silence that lasts until now, if it is over twice the usual pause and misses many posts.

        Each item is an hour, the stream's posts in it and the feed's.
        """
        since = hours = observed = fed = 0
        for hour, posts, feed in latest_first:
            if posts > self.trickle:
                break
            since, hours, observed, fed = hour, hours + 1, observed + posts, fed + feed
        expected = self.hourly * min(fed / self.feed_hourly, hours)
        if hours <= 2 * self.pause_h or hours < least_h or expected < _MIN_MISSING:
            return None
        return Gap(since, observed, round(expected, 1))
