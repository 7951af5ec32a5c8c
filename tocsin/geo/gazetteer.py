"""A compiled list of places: found by any form of a name, or by position."""

import re
from collections.abc import Iterable, Iterator
from math import cos, radians
from pathlib import Path

import numpy as np

from tocsin.geo.declension import decline
from tocsin.geo.places import KM_PER_DEGREE, Entry, Kind, Place, distance_km
from tocsin.geo.shelf import KeyedShelf, Shelf
from tocsin.geo.sound import begin_alike, consonants, is_article, pronounce
from tocsin.geo.spelling import fold_name, is_abjad, is_cyrillic

# How a key relates to a place's name.
ALIAS, UNRELATED, INFLECTED, CODE, ADJECTIVE, PHRASE, SOUND = (1 << bit for bit in range(7))
_FORM_BITS = 7
# What a key is: a name, a name of several words, the first words of a name, a later word of one.
NAME, LONG_NAME, BEGINNING, SEQUEL = 1, 2, 4, 8
MAJOR = 16
"""It belongs to a city or a country, which people also write in lower case."""

ARAB_COUNTRIES = frozenset("AE BH DZ EG IQ JO KW LB LY MA MR OM PS QA SA SD SO SY TN YE".split())  # noqa: SIM905
_CYRILLIC_COUNTRIES = frozenset("AM AZ BY GE KG KZ MD RU TJ UA UZ".split())  # noqa: SIM905
_PERSIAN_LETTER = re.compile("[یکپچژگہے]")
_CITY_POPULATION = 100_000

Words = tuple[str, ...]


def _spellings(words: list[str], declined: bool) -> Iterator[tuple[Words, int]]:
    variants = [words]
    if len(words) > 1 and is_article(words[0]):
        articles = ["ель", "аль"] if is_cyrillic(words[0]) else ["al", "el"]
        variants += [[article, *words[1:]] for article in articles]
        if len("".join(words[1:])) > 3:
            variants.append(words[1:])
    for variant in variants:
        yield tuple(variant), 0 if variant is words else ALIAS
        if declined and is_cyrillic(words[0]) and len(words) < 4:
            yield from ((form, INFLECTED) for form in decline(variant))


def _forms(entry: Entry, declined_from: int) -> Iterator[tuple[Words, int]]:
    place = entry.place
    declined = place.country in _CYRILLIC_COUNTRIES or not 0 < place.population < declined_from
    main = fold_name(place.name)
    # A Persian or Urdu spelling may be any word in Arabic: وین is Vienna in the one and "where" in the other.
    spellings = {tuple(main): True}
    for alias in entry.aliases:
        spelled = tuple(fold_name(alias))
        spellings[spelled] = (
            spellings.get(spelled) or place.country in ARAB_COUNTRIES or not _PERSIAN_LETTER.search(alias)
        )
    for spelled, related in spellings.items():
        if not (words := list(spelled)):
            continue
        # GeoNames does not tell Kiev from "Google" for Topeka, but the first letters do.
        if words[0].isascii() and place.kind is Kind.TOWN and words[-1] not in main:
            related = begin_alike(words, main)
        relation = 0 if words == main else ALIAS if related else ALIAS | UNRELATED
        yield from ((spelling, form | relation) for spelling, form in _spellings(words, declined))
    yield from ((tuple(fold_name(code)), CODE) for code in entry.codes)
    for words in filter(None, map(fold_name, entry.adjectives)):
        yield from ((spelling, form | ADJECTIVE) for spelling, form in _spellings(words, declined))


def _pronunciations(entry: Entry) -> set[str]:
    """For cities, and for every town where posts and GeoNames are least likely to agree on a spelling."""
    place = entry.place
    arab = place.country in ARAB_COUNTRIES
    if place.kind is not Kind.TOWN or not (arab or place.population >= _CITY_POPULATION):
        return set()
    names = [place.name, *(alias for alias in entry.aliases if arab or is_abjad(alias))]
    spoken = (pronounce(words) for words in map(fold_name, names) if words and not is_cyrillic(words[0]))
    return {name for name in spoken if name.isascii() and len(consonants(name)) > 2}


class Gazetteer:
    """A name's key is its folded words with nothing between them, so "Deir Ezzor" finds "Deir ez-Zor"."""

    def __init__(self, folder: Path) -> None:
        self.names = KeyedShelf(folder / "names", list[int])
        """A key's flags say what it is. Its record has a posting for each place: its position and the form's bits."""
        self._sounds = KeyedShelf(folder / "sounds", list[tuple[str, int]])
        self._places = Shelf(folder / "places", Place)
        self._lats, self._lons, self._populations, self._positions = np.load(folder / "towns.npy")

    def named(self, key: str) -> list[tuple[Place, int]]:
        """Each place with this name, and the form that the name is in."""
        postings = self.names.get(key) or ()
        return [(self._places[posting >> _FORM_BITS], posting & (1 << _FORM_BITS) - 1) for posting in postings]

    def sounding(self, spoken: str) -> list[tuple[str, Place]]:
        """The towns whose names have these consonants, each with its own pronunciation."""
        return [(name, self._places[position]) for name, position in self._sounds.get(consonants(spoken)) or ()]

    def towns_near(self, lat: float, lon: float, radius_km: float, people: int = 0) -> list[tuple[float, Place]]:
        """Distance in km and town, for each within the radius that has at least so many people."""
        reach = radius_km / KM_PER_DEGREE
        band = slice(*self._lats.searchsorted((lat - reach, lat + reach)))
        apart = abs((self._lons[band] - lon + 180) % 360 - 180)
        close = (apart * cos(radians(min(90, abs(lat) + reach))) <= reach) & (self._populations[band] >= people)
        towns = (self._places[int(position)] for position in self._positions[band][close])
        return [(km, town) for town in towns if (km := distance_km(lat, lon, town.lat, town.lon)) <= radius_km]

    @staticmethod
    def write(folder: Path, entries: Iterable[Entry], declined_from: int = 0) -> None:
        """Towns under `declined_from` people get no case forms, unless their own country writes in Cyrillic."""
        places: list[Place] = []
        postings: dict[str, tuple[int, ...]] = {}
        roles: dict[str, int] = {}
        sounds: dict[str, list[tuple[str, int]]] = {}
        for position, entry in enumerate(entries):
            places.append(entry.place)
            forms: dict[str, int] = {}
            for words, form in _forms(entry, declined_from):
                key = "".join(words)
                known = forms.get(key, form)
                forms[key] = min(form, known & ~PHRASE) | known & PHRASE | PHRASE * (len(words) > 1)
                famous = entry.place.population >= _CITY_POPULATION * (1 if len(words) == 1 else 5)
                major = MAJOR * (famous and not (form & ALIAS and len(words) > 1 and key.isascii()))
                roles[key] = roles.get(key, 0) | major | NAME | LONG_NAME * (len(words) > 1)
                for count in range(1, len(words)):
                    for part, role in (("".join(words[:count]), BEGINNING), (words[count], SEQUEL)):
                        roles[part] = roles.get(part, 0) | major | role
            for key, form in forms.items():
                postings[key] = (*postings.get(key, ()), position << _FORM_BITS | form)
            for spoken in sorted(_pronunciations(entry)):
                sounds.setdefault(consonants(spoken), []).append((spoken, position))
        KeyedShelf.write(folder / "names", roles, lambda key: postings.get(key, ()))
        KeyedShelf.write(folder / "sounds", dict.fromkeys(sounds, 0), sounds.get)
        Shelf.write(folder / "places", places)
        towns = sorted(
            (place.lat, place.lon, place.population, at) for at, place in enumerate(places) if place.kind is Kind.TOWN
        )
        np.save(folder / "towns.npy", np.ascontiguousarray(np.array(towns, dtype=float).reshape(-1, 4).T))
