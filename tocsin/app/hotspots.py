"""The places where each signal peaked."""

from collections.abc import Collection
from dataclasses import dataclass

from tocsin.geo.locator import Locator
from tocsin.store.counts import CellWeek
from tocsin.store.store import Store, signals_of


@dataclass(frozen=True)
class Hotspot:
    signal: str
    place: str
    week: str
    voices: int
    flagged: int
    posts: int
    lat: float
    lon: float


def hotspots(store: Store, locator: Locator, weeks: Collection[str], per_signal: int = 5) -> list[Hotspot]:
    """Cells by the voices of their highest week among `weeks`."""
    models = {week: model for week, model in store.weeks().items() if week in weeks}
    peaks: dict[str, list[CellWeek]] = {signal: [] for signal in signals_of(models)}
    for week, model in models.items():
        cells = store.cells(week, model)
        for signal in model.thresholds:
            rivals = peaks[signal] + [counts for counts in cells if counts.signals[signal].voices]
            best: dict[int, CellWeek] = {}
            for counts in sorted(rivals, key=lambda counts: -counts.signals[signal].voices):
                best.setdefault(counts.cell, counts)
            peaks[signal] = list(best.values())[:per_signal]

    grid = store.grid()
    found = []
    for signal, cells in peaks.items():
        for counts in cells:
            lat, lon = grid.centre(counts.cell)
            town = locator.nearest(lat, lon)
            place = f"{town.name}, {town.country}" if town else "(no town near)"
            own = counts.signals[signal]
            found.append(Hotspot(signal, place, counts.week, own.voices, own.flagged, counts.posts, lat, lon))
    return found
