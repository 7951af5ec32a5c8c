"""The 40 labels: whether there was an event within so many kilometres, so many days after or before a post."""

from itertools import product

import numpy as np
from pyproj import Geod

from tocsin.events.catalogue import Events
from tocsin.events.nearby import Array, Nearby, in_space

DAYS = (1, 2, 3, 7)
RADII_KM = (10, 20, 30, 50, 70)
WINDOWS = {f"pre{days}": range(1, days + 1) for days in DAYS} | {f"post{days}": range(-days, 0) for days in DAYS}
"""The days of events, counted from the post's."""
LABELS = [f"{window}geo{km}" for window, km in product(WINDOWS, RADII_KM)]

# A straight line in float32 is within 2 m of the geodesic at these distances. It is measured in steps of 5 m, and
# a pair whose step touches a radius is measured again, exactly.
_STEPS_PER_KM = 200
_TOO_FAR = RADII_KM[-1] * _STEPS_PER_KM + 1
_PAIRS_AT_ONCE = 1 << 15
_GEOD = Geod(ellps="WGS84")
_IN_DOUBT = np.uint64(1 << 63)


def _within(km: Array) -> Array:
    """A bit for each label whose radius holds the distance."""
    bits = np.zeros(km.shape, np.uint64)
    for bit, (_, radius) in enumerate(product(WINDOWS, RADII_KM)):
        bits |= (km <= radius).astype(np.uint64) << np.uint64(bit)
    return bits


_BY_RADIUS = _within(np.array([*RADII_KM, np.inf]))
_BY_STEP = _within((np.arange(_TOO_FAR + 1) + 0.5) / _STEPS_PER_KM)
_BY_STEP[[km * _STEPS_PER_KM + side for km in RADII_KM for side in (-1, 0)]] = _IN_DOUBT
_OFFSETS = range(-DAYS[-1] - 1, DAYS[-1] + 2)
_BY_OFFSET = _IN_DOUBT | np.array(
    [
        sum((offset in days) << bit for bit, (days, _) in enumerate(product(WINDOWS.values(), RADII_KM)))
        for offset in _OFFSETS
    ],
    np.uint64,
)


class Labeller:
    def __init__(self, events: Events) -> None:
        self._events = events
        self._nearby = Nearby(events, RADII_KM[-1])
        self._points = (self._nearby.points * _STEPS_PER_KM).astype(np.float32)
        self._offsets = events.day - _OFFSETS.start

    def label(self, lat: Array, lon: Array, day: Array) -> tuple[Array, Array]:
        """LABELS × posts of 0 and 1, and WINDOWS × posts of whether the file covers the window. If not, they are 0."""
        planes = self._bits(lat, lon, day).astype("<u8").view(np.uint8).reshape(-1, 8).T.copy()
        covered = self._events.days
        known = np.stack([(day >= covered[0] - days[0]) & (day <= covered[-1] - days[-1]) for days in WINDOWS.values()])
        values = np.empty((len(LABELS), len(day)), np.uint8)
        for bit, row in enumerate(values):
            np.bitwise_and(planes[bit // 8] >> bit % 8, known[bit // len(RADII_KM)].view(np.uint8), out=row)
        return values.view(np.int8), known

    def _bits(self, lat: Array, lon: Array, day: Array) -> Array:
        points = in_space(lat, lon)
        first, count = self._nearby.around(points, day, DAYS[-1])
        points = (points * _STEPS_PER_KM).astype(np.float32)
        bits, doubts = np.zeros(len(day), np.uint64), []
        # Posts with as many entries as each other make a rectangle of pairs.
        order = np.argsort(count.astype(np.min_scalar_type(count.max(initial=0))), kind="stable")
        for width, alike in enumerate(np.split(order, np.bincount(count).cumsum()[:-1])):
            at_once = 1 + _PAIRS_AT_ONCE // max(width, 1)
            for start in range(0, len(alike) if width else 0, at_once):
                posts = alike[start : start + at_once]
                events = self._nearby.event.take(first[posts] + np.arange(width)[:, None]).astype(np.intp)
                pairs = self._by_distance(points[:, posts], events) & self._by_time(day[posts], events)
                bits[posts] = found = np.bitwise_or.reduce(pairs)
                if (unsure := np.flatnonzero(found & _IN_DOUBT)).size:
                    entry, which = (pairs[:, unsure] & _IN_DOUBT).nonzero()
                    doubts.append((posts[unsure[which]], events[entry, unsure[which]]))
        if doubts:
            posts, events = map(np.concatenate, zip(*doubts, strict=True))
            *_, metres = _GEOD.inv(lon[posts], lat[posts], self._events.lon[events], self._events.lat[events])
            exact = _BY_RADIUS[np.searchsorted(RADII_KM, np.atleast_1d(metres) / 1000)]
            np.bitwise_or.at(bits, posts, exact & self._by_time(day[posts], events))
        return bits

    def _by_distance(self, points: Array, events: Array) -> Array:
        squared = np.zeros(events.shape, np.float32)
        for theirs, own in zip(self._points, points, strict=True):
            gap = theirs.take(events, mode="clip")
            gap -= own
            gap *= gap
            squared += gap
        return _BY_STEP.take(np.sqrt(squared, out=squared).astype(np.intp), mode="clip")

    def _by_time(self, day: Array, events: Array) -> Array:
        return _BY_OFFSET.take(self._offsets.take(events, mode="clip") - day, mode="clip")
