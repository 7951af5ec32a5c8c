"""What a post's GPS point, place tag, profile and channel say about where it is."""

from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from tocsin.geo.names import Names
from tocsin.geo.places import Place, distance_km, is_point
from tocsin.geo.profile import coordinates_in
from tocsin.geo.reader import TOO_COARSE, UNKNOWN, read
from tocsin.geo.support import Hints, Support
from tocsin.records import Basis, Clues, Location, Unplaced

_WIDEST_BOX_KM = 25
_REMEMBERED = 50_000
_FIELDS = {Basis.GPS: "lat", Basis.TAG: "tag", Basis.PROFILE: "profile", Basis.HOME: "home"}

Query = tuple[str, str | None, Hints]
"""A name, its stated language and its hints."""


class Said(NamedTuple):
    outcome: Location | Unplaced
    places: list[Place]
    """Its town, or else the areas that it names."""
    plausible: bool = True
    """Whether it probably names a town, even if none could be chosen."""


class ClueReader:
    def __init__(self, names: Names, interest: Support) -> None:
        self._names, self._interest = names, interest
        self._remembered: dict[tuple[Basis, Query], Said] = {}

    def read(self, basis: Basis, clues: Sequence[Clues], rows: list[int], hints: dict[int, Hints]) -> dict[int, Said]:
        """For rows that have this clue: what it says by its coordinates, or else by its name."""
        said, queries = {}, {}
        for row in rows:
            if isinstance(point := _point(basis, clues[row]), tuple):
                town = self._names.nearest(*point)
                where = Location(*point, basis, town.name, town.country or None) if town else Location(*point, basis)
                said[row] = Said(where, [town] if town else [])
            elif name := name_in(basis, clues[row]):
                queries[row] = (name, clues[row].lang, hints.get(row, ()))
                if point is TOO_COARSE:
                    said[row] = Said(point, [])
            else:
                tag = clues[row].tag if basis is Basis.TAG else None
                said[row] = Said(TOO_COARSE if tag and tag.country else point, [])
        for row, named in zip(queries, self._read_names(basis, list(queries.values())), strict=True):
            said[row] = named._replace(outcome=TOO_COARSE) if row in said else named
        return said

    def _read_names(self, basis: Basis, queries: list[Query]) -> list[Said]:
        """Accounts post again and again, so what their profiles say is remembered."""
        if len(self._remembered) > _REMEMBERED:
            self._remembered = {}
        known = self._remembered
        new = [query for query in dict.fromkeys(queries) if (basis, query) not in known]
        texts, stated = [query[0] for query in new], [query[1] for query in new]
        hints = {row: query[2] for row, query in enumerate(new) if query[2]}
        said: list[Said] = []
        for verdicts in read(self._names, texts, stated, hints, self._interest, prose=False):
            towns = zip(verdicts.towns.tolist(), verdicts.areas_named(), strict=True)
            places = [[self._names.place(town)] if town >= 0 else areas for town, areas in towns]
            said += map(Said, verdicts.outcomes(basis), places, verdicts.plausible())
        known.update(((basis, query), its) for query, its in zip(new, said, strict=True))
        return [known[basis, query] for query in queries]


def with_clues(clues: Sequence[Clues]) -> list[int]:
    return [row for row, its in enumerate(clues) if its.lat is not None or its.tag or its.profile or its.home]


def having(basis: Basis, clues: Sequence[Clues], rows: list[int]) -> list[int]:
    clue = attrgetter(_FIELDS[basis])
    return [row for row in rows if clue(clues[row]) is not None]


def name_in(basis: Basis, clues: Clues) -> str | None:
    if basis is Basis.TAG:
        return clues.tag.name if clues.tag else None
    return clues.profile if basis is Basis.PROFILE else clues.home if basis is Basis.HOME else None


def _point(basis: Basis, clues: Clues) -> tuple[float, float] | Unplaced:
    """The coordinates that a clue gives, if it gives any that are precise enough."""
    if basis is Basis.GPS:
        known = clues.lat is not None and clues.lon is not None and is_point(clues.lat, clues.lon)
        return (clues.lat or 0.0, clues.lon or 0.0) if known else UNKNOWN
    if basis is Basis.TAG and clues.tag and clues.tag.box:
        west, south, east, north = clues.tag.box
        width = east - west + 360 * (east < west)
        lat, lon = (south + north) / 2, (west + width / 2 + 180) % 360 - 180
        if max(distance_km(south, lon, north, lon), 2 * distance_km(lat, west, lat, lon)) > _WIDEST_BOX_KM:
            return TOO_COARSE
        return (lat, lon) if is_point(lat, lon) else UNKNOWN
    return coordinates_in(name_in(basis, clues) or "") or UNKNOWN
