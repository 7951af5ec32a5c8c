"""A compiled list of places: found by any form of a name, or by position."""

from collections.abc import Iterable, Sequence
from itertools import chain
from math import cos, radians
from pathlib import Path

import numpy as np

from tocsin.geo.columns import Array, rows_where
from tocsin.geo.forms import ALIAS, CITY_POPULATION, PHRASE, forms_of, pronunciations
from tocsin.geo.keys import KeyTable, keys_of
from tocsin.geo.places import KM_PER_DEGREE, Entry, Place, distance_km, tabulate
from tocsin.geo.shelf import Shelf, load_arrays, save_arrays
from tocsin.geo.soundalikes import Soundalikes

_FORM_BITS = 8
# What a key is: a name, a name of several words, the first words of a name.
NAME, LONG_NAME, BEGINNING = 1, 2, 4
MAJOR = 8
"""It belongs to a city or a country, which people also write in lower case."""


def _index_names(entries: Iterable[Entry], declined_from: int) -> dict[str, Array]:
    postings: dict[str, tuple[int, ...]] = {}
    roles: dict[str, int] = {}
    for row, entry in enumerate(entries):
        forms: dict[str, int] = {}
        for words, form in forms_of(entry, declined_from):
            key, several = "".join(words), len(words) > 1
            # Where two forms of a place share a key, the plainer counts, and it is a phrase if either is.
            known = forms.get(key, form)
            forms[key] = min(form, known & ~PHRASE) | known & PHRASE | PHRASE * several
            famous = entry.place.population >= CITY_POPULATION * (5 if several else 1)
            major = MAJOR * (famous and not (form & ALIAS and several and key.isascii()))
            roles[key] = roles.get(key, 0) | major | NAME | LONG_NAME * several
            for count in range(1, len(words)):
                part = "".join(words[:count])
                roles[part] = roles.get(part, 0) | major | BEGINNING
        for key, form in forms.items():
            postings[key] = (*postings.get(key, ()), row << _FORM_BITS | form)
    owned = [postings.get(key, ()) for key in roles]
    counts, role = np.fromiter(map(len, owned), int), np.fromiter(roles.values(), np.uint8)
    table = KeyTable.of_ranges(keys_of(list(roles)), counts, role=role)
    return table.columns | {"postings": np.fromiter(chain.from_iterable(owned), np.int32)}


class Gazetteer:
    """A name's key is its folded words with nothing between them, so "Deir Ezzor" finds "Deir ez-Zor"."""

    def __init__(self, folder: Path) -> None:
        self._names = KeyTable(load_arrays(folder / "names"))
        """Each name owns a range of postings: a place's row, and the bits of the form that the name is in."""
        self.soundalikes = Soundalikes(folder / "sounds")
        self.places = Shelf(folder / "places", Place)
        self.columns = load_arrays(folder / "places")
        self._lats, self._lons, self._populations, self._positions = np.load(folder / "towns.npy")

    def roles(self, keys: Array) -> Array:
        return self._names.get("role", keys)

    def named(self, keys: Array) -> tuple[Array, Array, Array]:
        """For each place with one of these names: which name, the place's row, and the form that the name is in."""
        which, at = self._names.ranges(keys)
        postings = self._names.columns["postings"].take(at)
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
    def write(folder: Path, entries: Sequence[Entry], declined_from: int = 0) -> None:
        """Towns under `declined_from` people get no case forms, unless their own country writes in Cyrillic."""
        save_arrays(folder / "names", _index_names(entries, declined_from))
        spoken = [(sound, row) for row, entry in enumerate(entries) for sound in sorted(pronunciations(entry))]
        Soundalikes.write(folder / "sounds", [sound for sound, _ in spoken], [row for _, row in spoken])
        places = [entry.place for entry in entries]
        Shelf.write(folder / "places", places)
        save_arrays(folder / "places", columns := tabulate(places))
        towns = rows_where(columns["is_town"])
        towns = towns[columns["lat"][towns].argsort(kind="stable")]
        np.save(folder / "towns", [*(columns[field][towns] for field in ("lat", "lon", "population")), towns])
