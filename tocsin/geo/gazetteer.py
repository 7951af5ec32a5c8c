"""A compiled list of places: found by any form of a name, or by position."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from math import cos, radians
from pathlib import Path

import msgspec
import numpy as np

from tocsin.geo.columns import Array, rows_where, spread
from tocsin.geo.declension import decline
from tocsin.geo.keys import KeyTable, keys_of
from tocsin.geo.places import ARAB_COUNTRIES, KM_PER_DEGREE, Entry, Kind, Place, distance_km, tabulate
from tocsin.geo.shelf import Shelf, load_arrays, save_arrays
from tocsin.geo.sound import begin_alike, consonants, is_article, pronounce
from tocsin.geo.spelling import fold_name, is_abjad, is_cyrillic

# How a key relates to a place's name.
ALIAS, UNRELATED, INFLECTED, CODE, ADJECTIVE, PHRASE, SOUND = (1 << bit for bit in range(7))
FORMER = 128
"""A Cyrillic name that does not begin as the place's present one does."""
_FORM_BITS = 8
# What a key is: a name, a name of several words, the first words of a name.
NAME, LONG_NAME, BEGINNING = 1, 2, 4
MAJOR = 8
"""It belongs to a city or a country, which people also write in lower case."""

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
        if is_cyrillic(words[0]) and not begin_alike(words, main[-len(words) :]):
            relation |= FORMER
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
    spoken = (pronounce(" ".join(words)) for words in map(fold_name, names) if words and not is_cyrillic(words[0]))
    return {name for name in spoken if name.isascii() and len(consonants(name)) > 2}


class Gazetteer:
    """A name's key is its folded words with nothing between them, so "Deir Ezzor" finds "Deir ez-Zor"."""

    def __init__(self, folder: Path) -> None:
        self._names = KeyTable(load_arrays(folder / "names"))
        self._postings = np.asarray(np.load(folder / "postings.npy", mmap_mode="r"))
        """For each name, its places: a row, and the bits of the form that the name is in."""
        self.sounds = msgspec.msgpack.decode((folder / "sounds").read_bytes(), type=dict[str, list[tuple[str, int]]])
        """By consonants: the pronunciation and row of each town whose name has them."""
        self.places = Shelf(folder / "places", Place)
        self.columns = load_arrays(folder / "places")
        self._lats, self._lons, self._populations, self._positions = np.load(folder / "towns.npy")

    def roles(self, keys: Array) -> Array:
        return self._names.get("role", keys)

    def named(self, keys: Array) -> tuple[Array, Array, Array]:
        """For each place with one of these names: which name, the place's row, and the form that the name is in."""
        rows = self._names.rows(keys)
        which, at = spread(self._names.columns["first"][rows], self._names.columns["count"][rows])
        postings = self._postings[at]
        return which, postings >> _FORM_BITS, postings & (1 << _FORM_BITS) - 1

    def towns_near(self, lat: float, lon: float, radius_km: float, people: int = 0) -> list[tuple[float, Place]]:
        """Distance in km and town, for each within the radius that has at least so many people."""
        reach = radius_km / KM_PER_DEGREE
        band = slice(*self._lats.searchsorted((lat - reach, lat + reach)))
        apart = abs((self._lons[band] - lon + 180) % 360 - 180)
        close = (apart * cos(radians(min(90, abs(lat) + reach))) <= reach) & (self._populations[band] >= people)
        towns = (self.places[int(position)] for position in self._positions[band][close])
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
                    part = "".join(words[:count])
                    roles[part] = roles.get(part, 0) | major | BEGINNING
            for key, form in forms.items():
                postings[key] = (*postings.get(key, ()), position << _FORM_BITS | form)
            for spoken in sorted(_pronunciations(entry)):
                sounds.setdefault(consonants(spoken), []).append((spoken, position))
        counts = np.array([len(postings.get(key, ())) for key in roles], np.int32)
        role, first = np.array(list(roles.values()), np.uint8), counts.cumsum(dtype=np.int32) - counts
        save_arrays(folder / "names", KeyTable.of(keys_of(list(roles)), role=role, first=first, count=counts).columns)
        np.save(folder / "postings", np.fromiter(chain.from_iterable(postings.get(key, ()) for key in roles), np.int32))
        (folder / "sounds").write_bytes(msgspec.msgpack.encode(sounds))
        Shelf.write(folder / "places", places)
        save_arrays(folder / "places", columns := tabulate(places))
        towns = rows_where(columns["is_town"])
        towns = towns[columns["lat"][towns].argsort(kind="stable")]
        np.save(folder / "towns", [*(columns[field][towns] for field in ("lat", "lon", "population")), towns])
