"""The area of interest. Posts placed elsewhere are dropped before scoring."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import shapely

from tocsin.errors import InputError
from tocsin.geo import zones
from tocsin.geo.grid import parse_box
from tocsin.records import Location

_MAX_GEOJSON_MB = 100


@dataclass(frozen=True)
class Area:
    holds: Callable[[Location], bool]
    countries: tuple[str, ...] = ()


def _countries(text: str) -> Area:
    try:
        chosen = zones.country_codes(text.split(","))
    except KeyError as unknown:
        raise InputError(
            f'The area "{unknown.args[0]}" is no country and no file. Give countries (SY,IQ), a box '
            "(west,south,east,north) or a GeoJSON file."
        ) from None
    # A point far from any town has no known country. Dropping it would silence the countryside.
    return Area(lambda where: where.country is None or where.country in chosen, chosen)


def _box(text: str) -> Area:
    west, south, east, north = parse_box(text)
    width = east - west + 360 * (east < west)
    return Area(lambda where: south <= where.lat <= north and (where.lon - west) % 360 <= width)


def _polygons(path: Path) -> Area:
    shape = zones.polygons(zones.read_geojson(path, _MAX_GEOJSON_MB), str(path))
    shapely.prepare(shape)
    return Area(lambda where: bool(shapely.intersects_xy(shape, where.lon, where.lat)))


def parse_area(text: str) -> Area:
    """From country codes or names, "west,south,east,north", or the path of a GeoJSON file."""
    if re.fullmatch(r"[-+\d\s.,]+", text):
        return _box(text)
    return _polygons(path) if (path := Path(text).expanduser()).is_file() else _countries(text)
