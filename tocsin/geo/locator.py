"""Placing a post by its text and its other clues."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from tocsin.errors import InputError
from tocsin.geo.choice import Hints, lend_support
from tocsin.geo.explanation import Explanation, describe
from tocsin.geo.gazetteer import Gazetteer
from tocsin.geo.index import world_index
from tocsin.geo.lexicon import Lexicon
from tocsin.geo.local import LocalGazetteers
from tocsin.geo.names import Names
from tocsin.geo.nominatim import Nominatim
from tocsin.geo.places import Kind, Place, distance_km, is_point
from tocsin.geo.profile import coordinates_in
from tocsin.geo.reader import TOO_COARSE, UNKNOWN, Reader, Verdict
from tocsin.geo.spelling import flag
from tocsin.records import Basis, Clues, Location, Unplaced

DEFAULT_ORDER = (Basis.TEXT, Basis.GPS, Basis.TAG, Basis.PROFILE, Basis.HOME)
_WIDEST_BOX_KM = 25
_NEAREST_KM = 20
# An area of interest or a tag's country counts for more than a country that a text happens to name.
_DELIBERATE = 1.3


class Locator:
    """A result depends on the post alone, never on the posts before it."""

    def __init__(
        self, names: Names, order: Sequence[Basis], interest: Sequence[str] = (), nominatim: Nominatim | None = None
    ) -> None:
        self._names = names
        self._reader = Reader(names)
        self._order = tuple(order)
        self._text_first = self._order[:1] == (Basis.TEXT,)
        self._nominatim = nominatim
        support: dict[str, float] = {}
        for name in interest:
            lend_support(support, self._area(name), _DELIBERATE)
        self._interest = tuple(sorted(support.items()))

    @classmethod
    def open(
        cls,
        data_dir: Path,
        cache_dir: Path,
        order: Sequence[Basis] = DEFAULT_ORDER,
        *,
        interest: Sequence[str] = (),
        nominatim_url: str | None = None,
    ) -> Self:
        """Load the index, compiling it on first use.

        A basis left out of `order` is ignored altogether. `interest` names the countries (or their ISO codes) and
        provinces whose towns win over namesakes elsewhere.
        """
        world = world_index(cache_dir)
        names = Names([Gazetteer(world), *LocalGazetteers(data_dir).open(cache_dir)], Lexicon(world))
        return cls(names, order, interest, Nominatim(nominatim_url, cache_dir) if nominatim_url else None)

    def locate(self, text: str, clues: Clues) -> Location | Unplaced:
        if self._text_first and clues.lat is None and not (clues.tag or clues.profile or clues.home):
            return self._reader.locate(text, clues.lang, self._interest)
        outcome = UNKNOWN
        for basis in self._order:
            found = self._by(basis, text, clues)
            if isinstance(found, Location):
                return found
            if found is TOO_COARSE:
                outcome = found
        return outcome

    def locate_many(self, texts: Sequence[str], clues: Sequence[Clues]) -> list[Location | Unplaced]:
        return [self.locate(text, its) for text, its in zip(texts, clues, strict=True)]

    def explain(self, text: str, clues: Clues) -> Explanation:
        """The names that were read, their namesakes, and the evidence that decided among them."""
        steps = []
        for basis in self._order:
            found = self._by(basis, text, clues)
            hints = self._hints(clues, basis)
            verdict = (
                self._reader.post(text, clues.lang, hints) if basis is Basis.TEXT else self._named(basis, clues, hints)
            )
            steps.append(describe(basis, found, verdict))
            if isinstance(found, Location):
                break
        return Explanation(self.locate(text, clues), steps)

    def nearest(self, lat: float, lon: float) -> Place | None:
        """The town that a point belongs to, if one is within 20 km: a city rather than one of its districts."""

        def within(radius_km: float, people: int = 0) -> list[tuple[float, Place]]:
            return [pair for known in self._names.gazetteers for pair in known.towns_near(lat, lon, radius_km, people)]

        # A town reaches across its own cell, one of 160,000 people 5 km, and a city of a million 8 km.
        close = within(5)
        covering = [town for km, town in close + within(_NEAREST_KM, 160_000) if km <= 3 + town.population**0.5 / 200]
        if covering:
            return max(covering, key=lambda town: town.population)
        towns = close or within(_NEAREST_KM)
        return min(towns, key=lambda pair: pair[0])[1] if towns else None

    def _by(self, basis: Basis, text: str, clues: Clues) -> Location | Unplaced:
        if basis is Basis.TEXT:
            return self._reader.locate(text, clues.lang, self._hints(clues, basis))
        point = _point(basis, clues)
        if isinstance(point, tuple):
            town = self.nearest(*point)
            return Location(*point, basis, town.name, town.country or None) if town else Location(*point, basis)
        if point is TOO_COARSE or not (name := _name(basis, clues)):
            return TOO_COARSE if basis is Basis.TAG and clues.tag and clues.tag.country else point
        verdict = self._reader.profiles[name, clues.lang, self._hints(clues, basis)]
        found = verdict.outcome(basis)
        if self._nominatim and basis is Basis.PROFILE and not any(reading.score > 0 for reading in verdict.readings):
            answer = self._nominatim.locate(name)
            return found if answer is UNKNOWN else answer
        return found

    def _named(self, basis: Basis, clues: Clues, hints: Hints) -> Verdict | None:
        name = _name(basis, clues)
        return self._reader.profiles[name, clues.lang, hints] if name else None

    def _hints(self, clues: Clues, reading: Basis) -> Hints:
        """Where the area of interest and the other clues suggest that a name is."""
        support = dict(self._interest)
        for basis in self._order:
            if basis is Basis.TEXT or basis is reading or (basis is Basis.PROFILE and reading is not Basis.TEXT):
                continue
            if isinstance(point := _point(basis, clues), tuple):
                places = [town] if (town := self.nearest(*point)) else []
            elif verdict := self._named(basis, clues, self._interest):
                places = [verdict.town] if verdict.town else verdict.areas
            else:
                places = []
            for place in places:
                lend_support(support, place)
        if Basis.TAG in self._order and clues.tag and clues.tag.country:
            lend_support(support, Place("", Kind.COUNTRY, clues.tag.country.upper()), _DELIBERATE)
        return tuple(sorted(support.items()))

    def _area(self, name: str) -> Place:
        written = flag(name.upper()) if re.fullmatch("[A-Za-z]{2}", name) else name
        if areas := self._reader.profiles[f"{written} province", None, ()].areas:
            return areas[0]
        raise InputError(f"{name!r} is not a known country or province. Give its English name, or a code such as SY.")


def _name(basis: Basis, clues: Clues) -> str | None:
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
    return coordinates_in(_name(basis, clues) or "") or UNKNOWN
