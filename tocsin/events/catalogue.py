"""An event file after its filters, with an account of what each dropped."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tocsin.errors import InputError
from tocsin.events.filters import Filter
from tocsin.events.reading import Event, read_rows
from tocsin.tables import ReadOptions
from tocsin.weeks import date_of, day_number

MAX_ROWS = 3_000_000
_NO_POINT = "no-coordinates"
_COUNTRIES_NAMED = 5


@dataclass(frozen=True)
class EventFile:
    """A file, and what the user said about it."""

    path: Path
    options: ReadOptions = field(default_factory=ReadOptions)
    keep: Collection[Filter] = ()
    """The filters to do without."""
    dates: tuple[date, date] | None = None
    """The first and last day that it covers, if those of its events do not tell."""


@dataclass(frozen=True)
class Events:
    """In order of their first day. Days count from 1970."""

    name: str
    day: NDArray[np.int64]
    last_day: NDArray[np.int64]
    lat: NDArray[np.float64]
    lon: NDArray[np.float64]
    deaths: NDArray[np.float64]
    """The best estimate, or NaN."""
    country: NDArray[np.object_]
    """As the file spells it, or empty."""
    days: range
    """What the file covers, whatever the filters dropped. Outside it, nothing is known."""
    dropped: dict[str, int]
    """By each filter that was applied."""

    def __len__(self) -> int:
        return len(self.day)

    def dates(self) -> str:
        return f"{date_of(self.days[0])} to {date_of(self.days[-1])}"

    def describe(self) -> dict[str, object]:
        return {"file": Path(self.name).name, "dates": self.dates(), "kept": len(self), "dropped": self.dropped}

    def account(self) -> str:
        dropped = ", ".join(f"{reason} {count:,}" for reason, count in self.dropped.items()) or "nothing"
        unused = ", ".join(rule for rule in Filter if rule not in self.dropped)
        return (
            f"{self.name}: kept {len(self):,} of {len(self) + sum(self.dropped.values()):,} events, {self.dates()}. "
            f"Dropped: {dropped}." + f" Not filtered: {unused}." * bool(unused)
        )

    def reach(self) -> str:
        """No file says which places it covers, and only its user can tell a quiet one from one that it leaves out."""
        countries = sorted(set(self.country) - {""})
        where = ", ".join(countries) if len(countries) <= _COUNTRIES_NAMED else f"{len(countries)} countries"
        return f"Its events are in {where}. " * bool(where) + "A place that it does not cover gets zeros, as if quiet"


def _without_repeats(events: list[Event]) -> list[Event]:
    """One event for each place and day. It has the deaths of them all, unless an id shows a row to be a copy."""
    merged: dict[object, Event] = {}
    seen = set()
    for event in events:
        key = event.day, event.last_day, event.point
        first = merged.setdefault(key, event)
        if first is not event and (event.id is None or (key, event.id) not in seen):
            merged[key] = first._replace(deaths=first.deaths + event.deaths)
        seen.add((key, event.id))
    return list(merged.values())


def read_events(file: EventFile) -> Events:
    kept: list[Event] = []
    days: set[int] = set()
    dropped: Counter[str] = Counter()
    for number, event in enumerate(read_rows(file.path, file.options)):
        if number == MAX_ROWS:
            raise InputError(f"{file.path} has over {MAX_ROWS:,} events. Export fewer years or countries.")
        days.add(event.day)
        reason = None if event.point else _NO_POINT
        for rule, fails in event.fails.items():
            if rule not in file.keep:
                dropped.setdefault(rule, 0)
                reason = reason or (rule if fails else None)
        if reason:
            dropped[reason] += 1
        else:
            kept.append(event._replace(fails={}))
    if not days:
        raise InputError(f"{file.path} has a header and no events. Export it again.")
    if not kept:
        reason = dropped.most_common(1)[0][0]
        remedy = "Check its coordinates" if reason == _NO_POINT else f"Pass --keep {reason} to use them"
        raise InputError(f"Every event of {file.path} was dropped, most as {reason}. {remedy}.")
    if Filter.REPEATS not in file.keep:
        dropped[Filter.REPEATS] = len(kept) - len(kept := _without_repeats(kept))
    first, last = map(day_number, file.dates) if file.dates else (min(days), max(days))
    day, last_day, points, deaths, countries, *_ = zip(*sorted(kept, key=lambda event: event.day), strict=True)
    lat, lon = np.array(points).T
    columns = np.array(day), np.array(last_day), lat, lon, np.array(deaths), np.array(countries, object)
    return Events(str(file.path), *columns, range(first, last + 1), dict(dropped))
