"""Weights that countries and provinces lend to the places inside them."""

from collections.abc import Mapping

import numpy as np

from tocsin.geo.columns import Array, firsts, pairs, rows_where
from tocsin.geo.places import Places, country_number, province_number

Hints = tuple[tuple[str, str, float], ...]
"""Where something other than a text suggests that its towns are: a country, a province and how much that counts."""

_IN_PROVINCE, _IN_COUNTRY = 2.0, 1.25


class Support:
    """By owner, such as a text or a name, and the number of an area. The greatest weight given to a pair counts."""

    def __init__(self, owners: Array, areas: Array, weights: Array) -> None:
        given = rows_where(areas)
        keys = pairs(owners, areas)[given]
        order = keys.argsort()
        starts = rows_where(firsts(keys[order]))
        self._keys, self._weights = keys[order[starts]], np.maximum.reduceat(weights[given[order]], starts)

    def __bool__(self) -> bool:
        return len(self._keys) > 0

    def get(self, owners: Array, areas: Array) -> Array:
        if not self:
            return np.zeros(len(owners))
        keys = pairs(owners, areas)
        rows = self._keys.searchsorted(keys)
        return np.asarray(self._weights.take(rows, mode="clip") * (self._keys.take(rows, mode="clip") == keys))

    def of(self, owners: Array, places: Places) -> Array:
        return np.asarray(np.maximum(self.get(owners, places.country), self.get(owners, places.province)))


NO_SUPPORT = Support(*np.zeros((3, 0), int))


def lent(owners: Array, countries: Array, provinces: Array, shares: Array) -> Support:
    """Count the towns of these countries, and more so of these provinces, as more prominent."""
    if not len(owners):
        return NO_SUPPORT
    halves = ((owners, owners), (countries, provinces), (_IN_COUNTRY * shares, _IN_PROVINCE * shares))
    return Support(*map(np.concatenate, halves))


def hinted(hints: Mapping[int, Hints]) -> Support:
    rows = [
        (owner, country_number(country), province_number(province), share)
        for owner, its in hints.items()
        for country, province, share in its
    ]
    if not rows:
        return NO_SUPPORT
    table = np.array(rows).T
    owners, countries, provinces = table[:3].astype(int)
    return lent(owners, countries, provinces, table[3])
