"""Placing a post by its text and its other clues."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from tocsin.geo.choice import Hints, Verdict, choose
from tocsin.geo.gazetteer import Gazetteer
from tocsin.geo.index import world_index
from tocsin.geo.lexicon import Lexicon
from tocsin.geo.mentions import find_mentions
from tocsin.geo.names import Names
from tocsin.geo.places import Place, distance_km, is_point
from tocsin.geo.words import Splitter
from tocsin.records import Basis, Clues, Location, PlaceTag, Unplaced

DEFAULT_ORDER = (Basis.TEXT, Basis.GPS, Basis.TAG, Basis.PROFILE, Basis.HOME)
_WIDEST_BOX_KM = 25


class Locator:
    """A result depends on the post alone, never on the posts before it."""

    def __init__(self, names: Names, order: Sequence[Basis]) -> None:
        self._names = names
        self._splitter = Splitter(names)
        self._order = tuple(order)

    @classmethod
    def open(cls, data_dir: Path, cache_dir: Path, order: Sequence[Basis] = DEFAULT_ORDER) -> Self:
        """Load the index, compiling it on first use."""
        world = world_index(cache_dir)
        return cls(Names([Gazetteer(world)], Lexicon(world)), order)

    def locate(self, text: str, clues: Clues) -> Location | Unplaced:
        outcome = Unplaced.UNKNOWN
        for basis in self._order:
            found = self._by(basis, text, clues)
            if isinstance(found, Location):
                return found
            if found is Unplaced.TOO_COARSE:
                outcome = found
        return outcome

    def explain(self, text: str, clues: Clues) -> dict[str, Location | Unplaced]:
        """What each basis gives."""
        return {basis.value: self._by(basis, text, clues) for basis in self._order}

    def nearest(self, lat: float, lon: float) -> Place | None:
        """The town that a point belongs to: a city rather than one of its districts."""
        towns = [pair for gazetteer in self._names.gazetteers for pair in gazetteer.towns_near(lat, lon, 20)]
        covering = [town for km, town in towns if km <= 3 + town.population**0.5 / 200]
        if covering:
            return max(covering, key=lambda town: town.population)
        return min(towns, key=lambda pair: pair[0])[1] if towns else None

    def _by(self, basis: Basis, text: str, clues: Clues) -> Location | Unplaced:
        if basis is Basis.TEXT:
            return self._named(text, clues, basis)
        if basis is Basis.GPS:
            return Unplaced.UNKNOWN if clues.lat is None or clues.lon is None else self._at(clues.lat, clues.lon, basis)
        if basis is Basis.TAG:
            return self._tagged(clues.tag, clues) if clues.tag else Unplaced.UNKNOWN
        name = clues.profile if basis is Basis.PROFILE else clues.home
        return self._named(name, clues, basis) if name else Unplaced.UNKNOWN

    def _read(self, text: str, language: str | None, hints: Hints, bonus: float) -> Verdict:
        words = self._splitter.split(text)
        stated = self._names.lexicon.languages.codes.get((language or "").lower())
        return choose(words, find_mentions(words, self._names, stated), self._names.lexicon, hints, bonus)

    def _named(self, text: str, clues: Clues, basis: Basis) -> Location | Unplaced:
        verdict = self._read(text, clues.lang, {}, 0 if basis is Basis.TEXT else 2)
        if town := verdict.town:
            return Location(town.lat, town.lon, basis, town.name, town.country)
        return Unplaced.TOO_COARSE if verdict.coarse else Unplaced.UNKNOWN

    def _at(self, lat: float, lon: float, basis: Basis) -> Location | Unplaced:
        if not is_point(lat, lon):
            return Unplaced.UNKNOWN
        town = self.nearest(lat, lon)
        return Location(lat, lon, basis, town.name, town.country) if town else Location(lat, lon, basis)

    def _tagged(self, tag: PlaceTag, clues: Clues) -> Location | Unplaced:
        if not tag.box:
            return self._named(tag.name or "", clues, Basis.TAG)
        west, south, east, north = tag.box
        lat, lon = (south + north) / 2, (west + (east - west) % 360 / 2 + 180) % 360 - 180
        if max(distance_km(south, lon, north, lon), 2 * distance_km(lat, west, lat, lon)) > _WIDEST_BOX_KM:
            return Unplaced.TOO_COARSE
        return self._at(lat, lon, Basis.TAG)
