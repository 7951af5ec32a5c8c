"""A compiled list of places: found by any form of a name, or by position."""

import re
from collections.abc import Iterable, Iterator
from math import cos, radians
from pathlib import Path

import numpy as np

from tocsin.geo.declension import decline
from tocsin.geo.places import KM_PER_DEGREE, Entry, Kind, Place, distance_km
from tocsin.geo.shelf import KeyedShelf, Shelf
from tocsin.geo.spelling import fold_name, is_cyrillic

# A posting is a place's position, shifted left, with these bits saying how the key relates to its name.
ALIAS, INFLECTED, PHRASE, CODE, ADJECTIVE = 1, 2, 4, 8, 16
_FORM_BITS = 5
CONTINUES = -1
"""The posting that marks a key as the first words of a longer name. It sorts first."""

_ARTICLE = re.compile(r"[ae](?:l|[dnrstz]h?)|[ае](?:ль?|[днрстзш])")
_CYRILLIC_COUNTRIES = frozenset({"RU", "UA", "BY", "KZ", "KG", "MD", "TJ", "UZ", "GE", "AM", "AZ", "SY", "IQ"})
_DECLINED_ABROAD_FROM = 5000


def _spellings(name: str, place: Place) -> Iterator[tuple[tuple[str, ...], int]]:
    words = fold_name(name)
    if not words:
        return
    variants = [words]
    if len(words) > 1 and _ARTICLE.fullmatch(words[0]):
        articles = ["ель", "аль"] if is_cyrillic(words[0]) else ["al", "el"]
        variants += [[article, *words[1:]] for article in articles]
        if len("".join(words[1:])) > 3:
            variants.append(words[1:])
    declined = place.country in _CYRILLIC_COUNTRIES or place.population >= _DECLINED_ABROAD_FROM
    for variant in variants:
        yield tuple(variant), 0 if variant is words else ALIAS
        if declined and is_cyrillic(words[0]) and len(words) < 4:
            yield from ((form, INFLECTED) for form in decline(variant))


def _forms(entry: Entry) -> dict[tuple[str, ...], int]:
    forms: dict[tuple[str, ...], int] = {}
    groups = [([entry.place.name], 0), (entry.aliases, ALIAS), (entry.codes, CODE), (entry.adjectives, ADJECTIVE)]
    for names, group in groups:
        for name in names:
            for words, form in _spellings(name, entry.place):
                if not (group == CODE and form):
                    form |= group | PHRASE * (len(words) > 1)
                    forms[words] = min(form, forms.get(words, form))
    return forms


class Gazetteer:
    """A name's key is its folded words with nothing between them, so "Deir Ezzor" finds "Deir ez-Zor"."""

    def __init__(self, folder: Path) -> None:
        self.names = KeyedShelf(folder / "names", list[int])
        self._places = Shelf(folder / "places", Place)
        self._lats, self._lons, self._positions = np.load(folder / "towns.npy")

    def places(self, postings: list[int]) -> list[tuple[Place, int]]:
        """Each posting's place and form."""
        mask = (1 << _FORM_BITS) - 1
        return [(self._places[posting >> _FORM_BITS], posting & mask) for posting in postings if posting != CONTINUES]

    def towns_near(self, lat: float, lon: float, radius_km: float) -> list[tuple[float, Place]]:
        """Distance in km and town, for each within the radius."""
        reach = radius_km / KM_PER_DEGREE
        start, stop = self._lats.searchsorted((lat - reach, lat + reach))
        apart = abs((self._lons[start:stop] - lon + 180) % 360 - 180)
        close = apart * cos(radians(min(90, abs(lat) + reach))) <= reach
        towns = (self._places[int(position)] for position in self._positions[start:stop][close])
        return [(km, town) for town in towns if (km := distance_km(lat, lon, town.lat, town.lon)) <= radius_km]

    @staticmethod
    def write(folder: Path, entries: Iterable[Entry]) -> None:
        places: list[Place] = []
        names: dict[str, tuple[int, ...]] = {}
        beginnings: set[str] = set()
        for entry in entries:
            keys: dict[str, int] = {}
            for words, form in _forms(entry).items():
                key = "".join(words)
                keys[key] = min(form, keys.get(key, form))
                beginnings.update("".join(words[:count]) for count in range(1, len(words)))
            for key, form in keys.items():
                names[key] = (*names.get(key, ()), len(places) << _FORM_BITS | form)
            places.append(entry.place)
        for key in beginnings:
            names[key] = (CONTINUES, *names.get(key, ()))
        KeyedShelf.write(folder / "names", names)
        Shelf.write(folder / "places", places)
        towns = sorted((place.lat, place.lon, at) for at, place in enumerate(places) if place.kind is Kind.TOWN)
        np.save(folder / "towns.npy", np.ascontiguousarray(np.array(towns, dtype=float).reshape(-1, 3).T))
