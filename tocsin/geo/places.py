"""A gazetteer's entries, and the distances between them."""

from collections.abc import Sequence
from enum import StrEnum
from math import asin, cos, radians, sin, sqrt
from zlib import crc32

import numpy as np
from msgspec import Struct

from tocsin.geo.columns import Array, Columns
from tocsin.geo.keys import keys_of
from tocsin.geo.spelling import fold

KM_PER_DEGREE = 111.195
COUNTRY_NUMBERS = 36 * 36
ARAB_COUNTRIES = frozenset("AE BH DZ EG IQ JO KW LB LY MA MR OM PS QA SA SD SO SY TN YE".split())  # noqa: SIM905
_SAME_PLACE_KM = 25


class Kind(StrEnum):
    TOWN = "town"
    PROVINCE = "province"
    COUNTRY = "country"
    CONTINENT = "continent"


class Place(Struct, frozen=True, array_like=True, gc=False):
    """A town, or an area that can only qualify one. An area's coordinates mean nothing."""

    name: str
    kind: Kind
    country: str = ""
    province: str = ""
    """GeoNames' first-level code, such as `SY.09`."""
    population: int = 0
    lat: float = 0.0
    lon: float = 0.0
    capital: bool = False
    aliases: int = 0
    """How many other names it has, which measures fame: Palmyra has more than towns ten times its size."""

    @property
    def area(self) -> str:
        """The code that a province or country shares with the towns inside it."""
        return self.province or self.country


class Entry(Struct, frozen=True):
    """A place with the other names it goes by."""

    place: Place
    aliases: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()
    """Abbreviations, which count only in capitals: `CA`, `UK`."""
    adjectives: tuple[str, ...] = ()
    """Words such as `Syrian`, which hint at an area without naming it."""


class Places(Columns):
    """What the rules need of each `Place`, with numbers for its codes and keys for its name."""

    row: Array
    is_town: Array
    is_province: Array
    is_country: Array
    country: Array
    province: Array
    area: Array
    arab: Array
    population: Array
    lat: Array
    lon: Array
    capital: Array
    aliases: Array
    name: Array
    city_of: Array
    """The name that it adds "City" to, if any."""


def country_number(code: str) -> int:
    return int(code, 36) if len(code) == 2 and code.isascii() and code.isalpha() else 0


def among(*countries: str) -> Array:
    """By a country's number, whether it is one of these."""
    return np.isin(np.arange(COUNTRY_NUMBERS), list(map(country_number, countries)))


def province_number(code: str) -> int:
    return crc32(code.encode())


def tabulate(places: Sequence[Place]) -> dict[str, Array]:
    """The fields of `Places`, except for the row."""
    country = np.array([country_number(place.country) for place in places], np.uint16)
    province = np.array([province_number(place.province) for place in places], np.uint32)
    names = [fold(place.name) for place in places]
    copied = {"population": np.int64, "lat": float, "lon": float, "capital": bool, "aliases": np.int32}
    return {
        **{f"is_{kind}": np.array([place.kind == kind for place in places], bool) for kind in list(Kind)[:3]},
        **{field: np.array([getattr(place, field) for place in places], kind) for field, kind in copied.items()},
        "country": country,
        "province": province,
        "area": np.where(province, province, country),
        "arab": np.array([place.country in ARAB_COUNTRIES for place in places], bool),
        "name": keys_of(names),
        "city_of": keys_of([name[:-5] if name.endswith(" city") else "" for name in names]),
    }


def far_apart(one: Places, other: Places) -> Array:
    """At this range the earth is as good as flat."""
    east = ((one.lon - other.lon + 180) % 360 - 180) * np.cos(np.radians(one.lat))
    return np.asarray(np.hypot(one.lat - other.lat, east) * KM_PER_DEGREE > _SAME_PLACE_KM)


def distance_km(lat1: float, lon1: float, lat2: float, lon2: float) -> float:
    """Great-circle distance: within 0.6% of the geodesic, at a hundredth of its cost."""
    half_chord = sin(radians(lat2 - lat1) / 2) ** 2
    half_chord += cos(radians(lat1)) * cos(radians(lat2)) * sin(radians(lon2 - lon1) / 2) ** 2
    return 12742 * asin(min(1.0, sqrt(half_chord)))


def is_point(lat: float, lon: float) -> bool:
    """On the globe, and not the (0, 0) that software writes for a missing position."""
    return -90 <= lat <= 90 and -180 <= lon <= 180 and (lat != 0 or lon != 0)
