"""The map: one signal in one week, as its level or as its change against each place's own past."""

from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from typing import Any

import numpy as np
from msgspec import Struct

from tocsin.errors import InputError
from tocsin.geo.columns import Array
from tocsin.geo.grid import Grid
from tocsin.store import clock, volumes
from tocsin.store.store import signals_of
from tocsin.store.week_table import WeekTable
from tocsin.store.week_tables import sizes
from tocsin.web.service.squares import MIN_LIMIT, Box, Gathering, gather
from tocsin.web.site import Site
from tocsin.weeks import HOUR_MS, monday, week_of_day, week_of_hour, weeks_between

LIMIT = 5000
PAST_WEEKS = 4
_WORLD = (-180, -90, 180, 90)
_SQUARE_PIXELS = 8


class View(StrEnum):
    LEVEL = "level"
    CHANGE = "change"


class Square(Struct, frozen=True, gc=False):
    """Voices cannot be added up, so a square of several cells shows those of `cell`, its highest in the view."""

    west: float
    south: float
    east: float
    north: float
    cell: int
    cells: int
    """How many of its cells have posts."""
    posts: int
    flagged: int | None
    mean: float | None
    voices: int | None
    """0 is calm. None is no data: the week's model lacks the signal."""
    expected: float | None
    change: float | None
    """Both are None in the level view, and when no past week was covered."""


@dataclass(frozen=True)
class Layer:
    """A place with no square had no posts, which says nothing of what happened there."""

    week: str
    signal: str
    view: View
    square_deg: float
    hours_covered: int
    scored: bool
    past_weeks: list[str]
    squares: list[Square]


@dataclass(frozen=True)
class Calendar:
    weeks: list[str]
    """From the first to the last, with no gaps."""
    covered: list[str]
    latest: str | None
    signals: list[str]
    cells: dict[str, int]
    """How many have posts, for each covered week."""


def weeks(site: Site) -> Calendar:
    cells = sizes(site.store)
    whole = weeks_between(min(cells), max(cells)) if cells else []
    return Calendar(whole, list(cells), latest_week(site) if cells else None, signals_of(site.store.weeks()), cells)


def latest_week(site: Site) -> str:
    """The last with a placed post, or else the present one."""
    filled = (week for week in reversed(site.store.week_names()) if (t := site.weeks.get(week)) and len(t.cells))
    return next(filled, week_of_hour(clock.now_ms(site.store) // HOUR_MS))


def chosen_signal(site: Site, signal: str | None, week: str) -> str:
    """By default, the first of that week's model. One that no week has is refused."""
    model = site.store.model(week)
    if model and (signal is None or signal in model.thresholds):
        return signal or next(iter(model.thresholds))
    known = signals_of(site.store.weeks())
    if signal is not None and known and signal not in known:
        raise InputError(f'No week has the signal "{signal}". Choose from {", ".join(known)}.')
    return signal or next(iter(known or site.settings.report_signals))


def square_deg_at(zoom: float) -> float:
    """The smallest square that can be seen at a web map's zoom level."""
    return float(360 / 256 / 2**zoom * _SQUARE_PIXELS)


def _expected(site: Site, week: str, signal: str, cells: Array, volume: int) -> tuple[list[str], Array | None]:
    """Each cell's voices for a post of the feed in the weeks before, times this week's posts."""
    voices, past_volume, past_weeks = np.zeros(len(cells)), 0, []
    for back in range(PAST_WEEKS, 0, -1):
        past = week_of_day(monday(week) - timedelta(weeks=back))
        if not (table := site.weeks.get(past)) or (row := table.row(signal)) is None:
            continue
        if posts := volumes.total(site.store, past):
            past_volume += posts
            past_weeks.append(past)
            (heard,) = np.nonzero(table.voices[row])
            at = cells.searchsorted(table.cells[heard]).clip(max=len(cells) - 1)
            same = cells[at] == table.cells[heard]
            voices[at[same]] += table.voices[row, heard[same]]
    return (past_weeks, voices * volume / past_volume) if past_volume and volume else ([], None)


def _squares(grid: Grid, table: WeekTable, row: int | None, found: Gathering, expected: Array | None) -> list[Square]:
    posts = table.posts[found.members].astype(int)
    totals, unknown = found.sum(posts), [None] * found.count
    figures: list[list[Any]] = [unknown] * 5
    if row is None:
        top = found.highest(posts)
    else:
        voices = table.voices[row][found.members]
        change = voices if expected is None else (voices - expected) / np.sqrt(expected + 1)
        top = found.highest(change)
        figures[:3] = (
            found.sum(table.flagged[row][found.members]).astype(int).tolist(),
            (found.sum(table.means[row][found.members] * posts) / totals).round(4).tolist(),
            voices[top].tolist(),
        )
        if expected is not None:
            figures[3:] = expected[top].round(2).tolist(), (change[top].round(2) + 0.0).tolist()
    cells = table.cells[found.members[top]].astype(int)
    south, west = (at // found.side * found.side for at in np.divmod(cells - 1, grid.columns))
    sides = (west, -180), (south, -90), (west + found.side, -180), (south + found.side, -90)
    edges = [(at * grid.cell_deg + origin).round(6).tolist() for at, origin in sides]
    counts = np.bincount(found.squares).tolist(), totals.astype(int).tolist()
    return list(map(Square, *edges, cells.tolist(), *counts, *figures))


def layer(
    site: Site,
    week: str | None = None,
    signal: str | None = None,
    view: View = View.LEVEL,
    box: Box | None = None,
    square_deg: float = 0,
    limit: int = LIMIT,
) -> Layer:
    """Squares are at least `square_deg` wide, and wider if there would be more than `limit` of them."""
    week, grid = week or latest_week(site), site.store.grid()
    signal, table, coverage = chosen_signal(site, signal, week), site.weeks.get(week), site.store.coverage(week)
    row, hours = table.row(signal) if table else None, len(set().union(*coverage.values()))
    cells = table.cells if table else np.zeros(0, np.int32)
    found = gather(grid, cells, box or _WORLD, square_deg, max(limit, MIN_LIMIT))
    past: list[str] = []
    squares, expected = [], None
    if table and found.count:
        if view is View.CHANGE and row is not None:
            past, expected = _expected(site, week, signal, cells[found.members], volumes.total(site.store, week))
        squares = _squares(grid, table, row, found, expected)
    return Layer(week, signal, view, round(found.side * grid.cell_deg, 6), hours, row is not None, past, squares)


def _feature(square: Square) -> dict[str, Any]:
    west, south, east, north = square.west, square.south, square.east, square.north
    ring = (west, south), (east, south), (east, north), (west, north), (west, south)
    return {
        "type": "Feature",
        "id": square.cell,
        "geometry": {"type": "Polygon", "coordinates": (ring,)},
        "properties": {
            "cell": square.cell,
            "cells": square.cells,
            "posts": square.posts,
            "state": "unscored" if square.voices is None else "flagged" if square.voices else "calm",
            "flagged": square.flagged,
            "mean": square.mean,
            "voices": square.voices,
            "expected": square.expected,
            "change": square.change,
        },
    }


def geojson(shown: Layer) -> dict[str, Any]:
    about = {name: value for name, value in vars(shown).items() if name != "squares"}
    return {"type": "FeatureCollection", **about, "features": list(map(_feature, shown.squares))}
