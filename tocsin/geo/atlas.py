"""Finding towns as a person would: by a name or the start of one, or by looking at an area."""

from functools import cached_property

import numpy as np

from tocsin.geo.columns import Array, rows_where
from tocsin.geo.keys import keys_of
from tocsin.geo.names import Names
from tocsin.geo.places import Place, country_number
from tocsin.geo.spelling import fold_name

_COMPLETED = 30_000
"""Only so many of the largest towns are found by the start of their name."""


class Atlas:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._places = places = names.places
        towns = rows_where(places.is_town)
        self._towns = towns[np.argsort(-places.population[towns], kind="stable")]
        """The largest first."""

    @cached_property
    def _spellings(self) -> Array:
        return np.array(["".join(fold_name(town.name)) for town in self._listed(self._towns[:_COMPLETED])])

    def _listed(self, rows: Array) -> list[Place]:
        return [self._names.place(row) for row in rows.tolist()]

    def _named(self, spelling: str) -> Array:
        rows = self._names.named(keys_of([spelling]))[1]
        return rows[np.argsort(-self._places.population[rows], kind="stable")]

    def _inside(self, towns: Array, areas: Array) -> Array:
        codes = self._places.area[areas[~self._places.is_town[areas]]]
        return towns[np.isin(self._places.country[towns], codes) | np.isin(self._places.province[towns], codes)]

    def search(self, query: str, limit: int) -> list[Place]:
        """Towns with that name, in a country or province of that name, with a name that starts or sounds like it.

        A country or a province may follow a comma.
        """
        name, _, area = query.partition(",")
        if not (spelling := "".join(fold_name(name))):
            return []
        named = self._named(spelling)
        towns, areas = named[self._places.is_town[named]], named[~self._places.is_town[named]]
        # "Lebanon" means the country before its American namesakes, and "Aleppo" the city before its province.
        found = [self._inside(self._towns, areas[self._places.is_country[areas]])[:limit], towns]
        found.append(self._inside(self._towns, areas)[:limit])
        found.append(self._towns[rows_where(np.char.startswith(self._spellings, spelling))])
        rows = np.concatenate(found)
        if not len(rows):
            rows = self._names.sounding([" ".join(fold_name(name))])[1]
        if within := "".join(fold_name(area)):
            coded = rows[self._places.country[rows] == country_number(within)] if len(within) == 2 else rows[:0]
            rows = np.concatenate([coded, self._inside(rows, self._named(within))])
        return self._listed(np.array(list(dict.fromkeys(rows.tolist()))[:limit], int))

    def towns(self, box: tuple[float, float, float, float], limit: int) -> list[Place]:
        """The largest in a box."""
        west, south, east, north = box
        lat, lon = self._places.lat[self._towns], self._places.lon[self._towns]
        between = (lon >= west) & (lon <= east) if west <= east else (lon >= west) | (lon <= east)
        return self._listed(self._towns[between & (lat >= south) & (lat <= north)][:limit])
