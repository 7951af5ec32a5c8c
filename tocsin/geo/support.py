"""Weights that countries and provinces lend to the places inside them."""

from collections.abc import Mapping

import numpy as np

from tocsin.geo.columns import Array
from tocsin.geo.places import Places, country_number, province_number

Hints = tuple[tuple[str, str, float], ...]
"""Where something other than a text suggests that its towns are: a country, a province and how much that counts."""

_IN_PROVINCE, _IN_COUNTRY = 2.0, 1.25


class Support:
    """By owner, such as a text or a name, and the number of an area. The greatest weight given to a pair counts."""

    def __init__(self, owners: Array, areas: Array, weights: Array | float = 1.0) -> None:
        keys = owners << 32 | areas
        self._keys = np.append(np.sort(keys), np.iinfo(np.int64).max)
        self._weights = np.zeros(len(self._keys))
        np.maximum.at(self._weights, self._keys.searchsorted(keys), weights * (areas > 0))

    def __bool__(self) -> bool:
        return len(self._keys) > 1

    def get(self, owners: Array, areas: Array) -> Array:
        keys = owners << 32 | areas
        rows = self._keys.searchsorted(keys)
        return np.asarray(self._weights[rows] * (self._keys[rows] == keys))

    def of(self, owners: Array, places: Places) -> Array:
        if not self:
            return np.zeros(len(owners))
        return np.asarray(np.maximum(self.get(owners, places.country), self.get(owners, places.province)))


def lent(owners: Array, countries: Array, provinces: Array, shares: Array | float) -> Support:
    """Count the towns of these countries, and more so of these provinces, as more prominent."""
    weights = np.multiply.outer((_IN_COUNTRY, _IN_PROVINCE), shares * np.ones(len(owners)))
    return Support(np.concatenate((owners, owners)), np.concatenate((countries, provinces)), weights.ravel())


def hinted(hints: Mapping[int, Hints]) -> Support:
    rows = [
        (owner, country_number(country), province_number(province), share)
        for owner, its in hints.items()
        for country, province, share in its
    ]
    table = np.array(rows).reshape(-1, 4).T
    owners, countries, provinces = table[:3].astype(int)
    return lent(owners, countries, provinces, table[3])
