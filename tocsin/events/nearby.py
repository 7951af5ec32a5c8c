"""An index of the events that may be nearest to a point on each day.

It cuts space, not the map, into cubes, so neither the poles nor the antimeridian is a special case.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tocsin.events.catalogue import Events

Array = NDArray[Any]

# WGS 84
_EQUATOR_KM = 6378.137
_ECCENTRICITY_SQUARED = 0.00669437999014

_AXIS_BITS, _DAY_BITS = 12, 17
_EVENTS_AT_ONCE = 2000


def in_space(lat: Array, lon: Array) -> Array:
    """3 × points, in kilometres from the centre of the Earth."""
    lat, lon = np.radians(lat), np.radians(lon)
    sine = np.sin(lat)
    normal = _EQUATOR_KM / np.sqrt(1 - _ECCENTRICITY_SQUARED * sine * sine)
    ring = normal * np.cos(lat)
    return np.stack([ring * np.cos(lon), ring * np.sin(lon), normal * (1 - _ECCENTRICITY_SQUARED) * sine])


def _keys(cubes: Array, day: Array) -> Array:
    x, y, z = cubes.astype(np.int64) + (1 << _AXIS_BITS - 1)
    keys: Array = ((x << _AXIS_BITS | y) << _AXIS_BITS | z) << _DAY_BITS | day
    return keys


class Nearby:
    """Entries sorted by cube and day. `event` gives each one's event."""

    def __init__(self, events: Events, reach_km: float) -> None:
        self._reach_km = reach_km + 0.01
        # Smaller cubes leave fewer events to measure, and list each of them more often.
        self._steps = 3 if len(events) <= 30_000 else 2 if len(events) <= 300_000 else 1
        self._side_km = self._reach_km / self._steps
        self.points = in_space(events.lat, events.lon)
        starts = range(0, len(events), _EVENTS_AT_ONCE)
        parts = [self._entries(events.day, np.arange(at, min(at + _EVENTS_AT_ONCE, len(events)))) for at in starts]
        keys, listed = map(np.concatenate, zip(*parts, strict=True))
        order = keys.argsort()
        self._keys: Array = keys[order]
        self.event: Array = listed[order]

    def _entries(self, days: Array, some: Array) -> tuple[Array, Array]:
        corner_km = self._side_km * 3**0.5 / 2
        around = np.indices([2 * self._steps + 1] * 3).reshape(3, 1, -1) - self._steps
        points = self.points[:, some, None]
        cubes = np.floor(points / self._side_km) + around
        centres = (cubes + 0.5) * self._side_km
        squared = ((centres - points) ** 2).sum(0)
        height_km = np.linalg.norm(centres, axis=0) - np.linalg.norm(points, axis=0)
        within = (squared <= (self._reach_km + corner_km) ** 2) & (abs(height_km) <= corner_km + 1)
        event, squared = some[within.nonzero()[0]], squared[within]
        keys = _keys(cubes[:, within], days[event])

        # An event is of no use to a cube in which every point is nearer to another of the same day.
        order = np.lexsort((squared, keys))
        keys, event, squared = keys[order], event[order], squared[order]
        nearest = keys.searchsorted(keys)
        apart_km = abs(self.points[:, event] - self.points[:, event[nearest]]).sum(0)
        useful = squared - squared[nearest] <= self._side_km * apart_km + 0.1
        return keys[useful], event[useful].astype(np.int32)

    def around(self, points: Array, day: Array, days: int) -> tuple[Array, Array]:
        """For each point, its first entry within so many days, and how many follow from there."""
        keys = _keys(np.floor(points / self._side_km), day)
        order = keys.argsort()  # a search is several times faster for keys in order
        keys, first, count = keys[order], np.empty_like(order), np.empty_like(order)
        start = self._keys.searchsorted(keys - days)
        first[order], count[order] = start, self._keys.searchsorted(keys + days, "right") - start
        return first, count
