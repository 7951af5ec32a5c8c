"""The options of the commands that read an event file."""

from __future__ import annotations

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from tocsin.cli import options
from tocsin.cli.terminal import report
from tocsin.errors import InputError
from tocsin.events.filters import Filter

if TYPE_CHECKING:
    from tocsin.events.catalogue import Events

PANEL = "Events"
FILE = Option("--events", metavar="FILE", help="UCDP GED or an ACLED export, plain or zipped.", rich_help_panel=PANEL)

Keep = Annotated[
    list[Filter] | None, Option(help="Keep the events that this filter would drop.", rich_help_panel=PANEL)
]
Dates = Annotated[
    str | None,
    Option(metavar="FIRST,LAST", help="The days that it covers. By default, its events'.", rich_help_panel=PANEL),
]
Columns = Annotated[
    list[str] | None,
    Option("--event-column", metavar="FIELD=NAME", help="The column that holds a field.", rich_help_panel=PANEL),
]
Encoding = Annotated[str | None, Option(help="Its text encoding, if it is not recognised.", rich_help_panel=PANEL)]
DateOrder = Annotated[options.Order | None, Option(help="How to read its 03/04/2016.", rich_help_panel=PANEL)]


def _dates(text: str) -> tuple[date, date]:
    try:
        first, last = (date.fromisoformat(part.strip()) for part in text.split(","))
    except ValueError:
        raise InputError(f'--event-dates "{text}" is not two days. Write it like 2016-01-01,2018-12-31.') from None
    if first > last:
        raise InputError(f"--event-dates {text} ends before it starts. Swap them.")
    return first, last


def events(
    path: Path,
    keep: list[Filter] | None,
    dates: str | None,
    columns: list[str] | None,
    encoding: str | None,
    date_order: options.Order | None,
    area_option: str,
) -> Events:
    """Read the file, and report what its filters dropped."""
    from tocsin.events.catalogue import EventFile, read_events
    from tocsin.events.reading import as_event_options

    with as_event_options():
        reading = options.read_options(columns, encoding, date_order)
    found = read_events(EventFile(path, reading, keep or (), _dates(dates) if dates else None))
    report(found.account())
    report(f"{found.reach()}. Unless it is global, keep to its area with {area_option}.")
    return found
