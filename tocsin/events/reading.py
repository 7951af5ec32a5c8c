"""The rows of a UCDP GED file or an ACLED export."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from tocsin.errors import InputError, RowError
from tocsin.events.filters import Filter
from tocsin.geo.places import is_point
from tocsin.tables import BadRow, Column, ReadOptions, Row, open_table
from tocsin.tables.times import TimeReader
from tocsin.tables.values import as_optional, as_point, shown
from tocsin.weeks import DAY_MS

_COLUMNS = (
    Column("date", ("date_start", "event_date", "date", "start_date", "time"), required=True),
    Column("lat", ("latitude",), required=True),
    Column("lon", ("longitude", "lng", "long"), required=True),
    Column("end", ("date_end", "end_date")),
    Column("where_prec", ("geo_precision",)),
    Column("date_prec", ("time_precision",)),
    Column("deaths", ("best", "best_est", "best_death", "fatalities")),
    Column("country"),
    Column("id", ("event_id_cnty",)),
    Column("event_type"),
    Column("sub_event_type"),
)
# ACLED also records demonstrations and troop movements. Of those, only one kind of protest is violent.
_PEACEFUL = ("protests", "strategic development", "non-violent", "headquarters")
_VIOLENT_PROTEST = "excessive force against protesters"


class Event(NamedTuple):
    day: int
    """Its first, counted from 1970."""
    last_day: int
    point: tuple[float, float] | None
    deaths: float
    """NaN if unknown."""
    country: str
    id: str | None
    fails: dict[Filter, bool]
    """For each filter whose columns the file has."""


def _number(row: Row, column: str) -> float:
    text = as_optional(row.values.get(column), column)
    if text and not re.fullmatch(r"\d+([.,]0{1,2})?", text):
        raise RowError("bad number", f"{column} is {shown(text)}. Write a whole number, or nothing")
    return float(text.replace(",", ".")) if text else math.nan


def _event(row: Row, day_of: Callable[[str | None], int]) -> Event:
    def text(column: str) -> str | None:
        value = row.values.get(column)
        return as_optional(value.isoformat() if isinstance(value, date) else value, column)

    day, fails = day_of(text("date")), {}
    last_day = day_of(end) if (end := text("end")) else day
    if "event_type" in row.values:
        kind, detail = ((text(column) or "").casefold() for column in ("event_type", "sub_event_type"))
        fails[Filter.NON_VIOLENT] = kind.startswith(_PEACEFUL) and detail != _VIOLENT_PROTEST
    for rule, column in ((Filter.INEXACT_PLACE, "where_prec"), (Filter.INEXACT_DAY, "date_prec")):
        if column in row.values:
            fails[rule] = _number(row, column) != 1
    if "end" in row.values:
        fails[Filter.SEVERAL_DAYS] = last_day != day
    point = as_point(row.values.get("lat"), row.values.get("lon"))
    where = point if point and is_point(*point) else None
    return Event(day, max(day, last_day), where, _number(row, "deaths"), text("country") or "", text("id"), fails)


def _is_hxl(row: Row) -> bool:
    """The Humanitarian Data Exchange puts a row of tags, such as #date+start, under the header."""
    written = [str(value).strip() for value in row.values.values() if value]
    return any(written) and all(value.startswith("#") for value in written if value)


def read_rows(path: Path, options: ReadOptions) -> Iterator[Event]:
    """One bad row refuses the file, since a lost event would pass for calm."""
    opened = partial(open_table, path, _COLUMNS, options)

    def every_date() -> Iterator[object]:
        if path.is_file():
            with opened() as again:
                yield from (row.values.get(name) for row in again if isinstance(row, Row) for name in ("date", "end"))

    times = TimeReader(options.date_order, every_date)
    day_of = cache(lambda written: times.milliseconds(written) // DAY_MS)
    with as_event_options(), opened() as table:
        for row in table:
            try:
                if isinstance(row, BadRow):
                    raise row.error
                if not _is_hxl(row):
                    yield _event(row, day_of)
            except RowError as error:
                raise InputError(f"{row.where(table.name)}: {error}. Correct or remove that row.") from None
            except InputError as error:
                raise InputError(f"{row.where(table.name)}: {error}") from None


@contextmanager
def as_event_options() -> Iterator[None]:
    """Messages name the options of the event file, in place of those of the posts."""
    try:
        yield
    except InputError as error:
        raise InputError(re.sub(r"--(?=column|encoding|date-order)", "--event-", str(error))) from None
