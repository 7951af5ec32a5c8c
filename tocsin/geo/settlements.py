"""Reading a list of settlements: a GeoNames dump, an OCHA table, or a plain table of local names."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from tocsin.errors import InputError, RowError
from tocsin.geo.gazetteer import Gazetteer
from tocsin.geo.keys import keys_of
from tocsin.geo.places import Entry, Kind, Place, distance_km, is_point
from tocsin.geo.spelling import fold_name
from tocsin.tables import BadRow, Column, ReadOptions, Row, open_table
from tocsin.tables.values import as_optional, as_point, shown

_GEONAMES_HEADER = (
    "geonameid name asciiname alternatenames latitude longitude feature_class feature_code country_code cc2 "
    "admin1 admin2 admin3 admin4 population elevation dem timezone modified"
)
# GeoNames' codes for places that no longer exist.
_NOT_SETTLEMENTS = frozenset({"PPLH", "PPLQ", "PPLCH"})
_SAME_TOWN_KM = 5
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f]+")


def _names(*languages: str) -> tuple[str, ...]:
    """The ways in which OCHA's country offices head a column of settlement names."""
    stems = ("name", "featureName", "admin4Name", "ADM4", "Location_Name", "settlement", "village")
    return tuple(f"{stem}_{language}" for language in languages for stem in stems)


_OTHER_NAMES = (
    Column("name_ar", _names("ar", "arabic")),
    Column("name_uk", _names("uk", "ua")),
    Column("name_ru", _names("ru")),
    Column("name_local", (*_names("local", "fr", "es", "fa", "1"), "local_name")),
)
_COLUMNS = (
    Column("name", (*_names("en", ""), "featureRefName", "admin4RefName", "place", "town", "city"), required=True),
    Column("lat", ("latitude", "latitude_y", "point_y", "y_coord", "y"), required=True),
    Column("lon", ("longitude", "long", "lng", "longitude_x", "point_x", "x_coord", "x"), required=True),
    Column("aliases", ("alternatenames", "alternate_names", "alt_names", "other_names", "featureAltName1_en")),
    *_OTHER_NAMES,
    Column("country", ("country_code", "admin0Pcode", "ADM0_PCODE", "iso2")),
    Column("population", ("pop",)),
    Column("feature_class"),
    Column("feature_code"),
)


def _population(text: str | None) -> int:
    if text is None:
        return 0
    if re.fullmatch(r"\d{1,3}(?:[\s,.'’]\d{3})+", text):
        return int(re.sub(r"\D", "", text))
    if match := re.fullmatch(r"(\d{1,9})(?:[.,]\d+)?", text):
        return int(match[1])
    raise RowError("bad population", f"{shown(text)} is not a count. Correct it, or pass --column population=")


def _area_of(point: tuple[float, float], country: str, world: Gazetteer) -> tuple[str, str]:
    """The country and province of the nearest known town, within the country if that is given."""
    for radius_km in (10, 40, 200):
        if near := [pair for pair in world.towns_near(*point, radius_km) if country in ("", pair[1].country)]:
            _, town = min(near, key=lambda pair: pair[0])
            return town.country, town.province
    return country, ""


def _entry(row: Row, world: Gazetteer) -> Entry | None:
    def text(column: str) -> str | None:
        return as_optional(row.values.get(column), column)

    if text("feature_class") not in (None, "P") or text("feature_code") in _NOT_SETTLEMENTS:
        return None
    listed = row.values.get("aliases")
    aliases = map(str, listed) if isinstance(listed, list) else re.split("[,;|،]", text("aliases") or "")
    spellings = (text("name"), *(text(column.name) for column in _OTHER_NAMES), *aliases)
    names = [_BLANKS.sub(" ", name).strip() for name in spellings if name and fold_name(name)]
    point = as_point(row.values.get("lat"), row.values.get("lon"))
    if not names or not point or not is_point(*point):
        return None
    # A town that is already known keeps its population and its standing as a capital, and gains the new names.
    _, namesakes, _ = world.named(keys_of(["".join(fold_name(names[0]))]))
    for known in map(world.places.__getitem__, namesakes):
        if known.kind is Kind.TOWN and distance_km(known.lat, known.lon, *point) < _SAME_TOWN_KM:
            return Entry(known, tuple(names))
    country = code.upper() if re.fullmatch("[A-Za-z]{2}", code := text("country") or "") else ""
    town = Place(names[0], Kind.TOWN, *_area_of(point, country, world), _population(text("population")), *point)
    return Entry(town, tuple(names[1:]))


def _rows(path: Path, options: ReadOptions) -> Iterator[Row | BadRow]:
    """A GeoNames dump has no header, and is known by having that layout where no header is found."""
    with ExitStack() as stack:
        try:
            table = stack.enter_context(open_table(path, _COLUMNS, options))
        except InputError as headerless:
            try:
                rows = iter(stack.enter_context(open_table(path, _COLUMNS, options, _GEONAMES_HEADER.split())))
                first = next(rows, None)
            except InputError:
                first = None
            if not (isinstance(first, Row) and re.match(r'"?\d+"?\t', str(first.raw))):
                raise headerless from None
            yield first
            yield from rows
        else:
            yield from table


def read_settlements(path: Path, options: ReadOptions, world: Gazetteer) -> tuple[list[Entry], int]:
    """The settlements, each in the province of the nearest known town, and the number of rows that are none."""
    entries = []
    skipped = 0
    for row in _rows(path, options):
        try:
            if isinstance(row, BadRow):
                raise row.error
            if str(row.values.get("lat")).startswith("#geo"):
                continue  # The row of HXL tags under an OCHA header.
            if entry := _entry(row, world):
                entries.append(entry)
            else:
                skipped += 1
        except RowError as error:
            raise InputError(f"{row.where(str(path))}: {error}.") from None
    if not entries:
        raise InputError(f"{path} has no settlement with both a name and coordinates.")
    return entries, skipped
