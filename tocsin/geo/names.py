"""What a name can mean in a language, before anything around it is read."""

from collections.abc import Sequence
from math import log10

from msgspec import Struct

from tocsin.geo.gazetteer import ADJECTIVE, ALIAS, CODE, CONTINUES, INFLECTED, Gazetteer
from tocsin.geo.lexicon import Lexicon
from tocsin.geo.memo import Memo
from tocsin.geo.places import Kind, Place

# Prominence is counted in powers of ten of population: a bonus of 1 makes a town count as ten times its size.
_AT_HOME = {"en": 0.4}
_AT_HOME_OTHERWISE = 1.0
_LATIN_ALIAS = 0.5
_SMALLEST = 300
_CITY_STATES = frozenset({"SG", "HK", "MO", "MC", "VA", "GI"})


class Sense(Struct, gc=False):
    place: Place
    prominence: float
    form: int


class Meaning(Struct, gc=False):
    towns: list[Sense]
    areas: list[Sense]
    """Both with the most prominent first."""
    is_area: bool
    """Whether the name alone is more likely the area: Texas and Mexico, but not Aleppo."""


class Names:
    """The built-in gazetteer and a user's own, read as one."""

    def __init__(self, gazetteers: Sequence[Gazetteer], lexicon: Lexicon) -> None:
        self.gazetteers = gazetteers
        self.lexicon = lexicon
        self.meanings = Memo(self._meaning, 50_000)
        """By key, language, and whether the name is written in capitals."""

    def find(self, key: str) -> tuple[bool, bool]:
        """Whether the key is a name, and whether a longer name begins with it."""
        named = continues = False
        for gazetteer in self.gazetteers:
            if postings := gazetteer.names.get(key):
                named |= postings[-1] != CONTINUES
                continues |= postings[0] == CONTINUES
        return named, continues

    def _meaning(self, query: tuple[str, str, bool]) -> Meaning | None:
        key, language, capitals = query
        home = self.lexicon.languages.countries[language]
        at_home = _AT_HOME.get(language, _AT_HOME_OTHERWISE)
        alias = _LATIN_ALIAS if key.isascii() else 0
        towns: list[Sense] = []
        areas: list[Sense] = []
        for gazetteer in self.gazetteers:
            for place, form in gazetteer.places(gazetteer.names.get(key) or []):
                if form & CODE and not capitals:
                    continue
                prominence = log10(max(place.population, _SMALLEST)) + at_home * (place.country in home)
                if form & ALIAS and place.population < 1e6:
                    prominence -= alias
                if form & INFLECTED:
                    prominence -= 0.1
                (towns if place.kind is Kind.TOWN else areas).append(Sense(place, prominence, form))
        if not towns and not areas:
            return None
        for senses in (towns, areas):
            senses.sort(key=lambda sense: -sense.prominence)
        return Meaning(towns, areas, not towns or any(_outweighs(area, towns[0]) for area in areas))


def _outweighs(area: Sense, town: Sense) -> bool:
    if area.place.kind is not Kind.PROVINCE:
        if area.form & ADJECTIVE:
            return town.prominence < 6
        return area.place.country not in _CITY_STATES
    if area.place.country == town.place.country and (town.place.population > 2e5 or area.place.area == town.place.area):
        return area.place.population > 100 * town.place.population
    return area.prominence - 0.5 > town.prominence and not area.form & ADJECTIVE
