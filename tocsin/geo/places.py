"""A gazetteer's entries, and the distances between them."""

from enum import StrEnum
from math import asin, cos, radians, sin, sqrt

from msgspec import Struct

KM_PER_DEGREE = 111.195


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


def distance_km(lat1: float, lon1: float, lat2: float, lon2: float) -> float:
    """Great-circle distance: within 0.6% of the geodesic, at a hundredth of its cost."""
    half_chord = sin(radians(lat2 - lat1) / 2) ** 2
    half_chord += cos(radians(lat1)) * cos(radians(lat2)) * sin(radians(lon2 - lon1) / 2) ** 2
    return 12742 * asin(min(1.0, sqrt(half_chord)))


def is_point(lat: float, lon: float) -> bool:
    """On the globe, and not the (0, 0) that software writes for a missing position."""
    return -90 <= lat <= 90 and -180 <= lon <= 180 and (lat != 0 or lon != 0)
