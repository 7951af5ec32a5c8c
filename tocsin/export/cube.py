"""The store seen as time × channel × y × x, read a tile at a time so that no week is ever dense in memory."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from itertools import product
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from tocsin.errors import InputError
from tocsin.export.frame import CRS, Frame
from tocsin.store.coordination import Shares
from tocsin.store.counts import CellWeek, SignalCounts, measure_names
from tocsin.store.store import Store, signals_of
from tocsin.weeks import monday, weeks_between

TILE = 256
MAX_VALUES = 10**11


@dataclass(frozen=True)
class Tile:
    y: int
    x: int
    values: NDArray[np.float32]
    """Channel × y × x."""
    blank: bool
    """Whether it has no posts. All blank tiles of a week hold the same values."""


class Cube:
    """Counts are 0 where a covered week has no posts. Whatever was not watched or not scored is NaN."""

    def __init__(
        self, store: Store, shares: Shares, bbox: str | None = None, first: str | None = None, last: str | None = None
    ) -> None:
        self._store = store
        self._shares = shares
        self._models = store.weeks(first, last)
        if not self._models:
            remedy = (
                "Check --from and --to." if store.weeks() else "Run `tocsin replay FILE` first, or check --data-dir."
            )
            raise InputError(f"{store.place} has no posts to export. {remedy}")
        self._signals = signals_of(self._models)
        self.channels = [*measure_names(self._signals), "coordinated_share"]
        self.weeks = weeks_between(first or min(self._models), last or max(self._models))
        self.exercise = store.is_exercise()
        stored = (counts.cell for week, model in self._models.items() for counts in store.cells(week, model))
        self.frame = Frame.around(store.grid(), stored) if bbox is None else Frame.from_bbox(store.grid(), bbox)
        self.shape = (len(self.weeks), len(self.channels), *self.frame.shape)
        if (size := np.prod(self.shape, dtype=float)) > MAX_VALUES:
            raise InputError(
                f"{self.weeks[0]} to {self.weeks[-1]} over this area is {size:,.0f} values, and the limit is "
                f"{MAX_VALUES:,}. Narrow it with --bbox, --from or --to."
            )
        self.hours_covered = [len(set().union(*store.coverage(week).values())) for week in self.weeks]
        self.posts_read = 0

    def tiles(self, week: str) -> Iterator[Tile]:
        """Nothing for a week with no posts at all."""
        if not (model := self._models.get(week)):
            return
        unknown: list[float | None] = [None] * len(self.channels)
        measured = dict.fromkeys(self._store.dropped(week), unknown)
        shares = self._shares(self._store, week)
        for counts in self._store.cells(week, model):
            measured[counts.cell] = [*counts.measures(self._signals), shares.get(counts.cell)]
        filled = defaultdict(list)
        for cell, measures in measured.items():
            if pixel := self.frame.pixel(cell):
                self.posts_read += int(measures[0] or 0)
                filled[pixel[0] // TILE * TILE, pixel[1] // TILE * TILE].append((pixel, measures))
        calm = CellWeek(week, 0, 0, 0, dict.fromkeys(model.thresholds, SignalCounts(np.nan, 0, 0)))
        elsewhere = [*calm.measures(self._signals), None] if self.hours_covered[self.weeks.index(week)] else unknown
        height, width = self.frame.shape
        blank = np.tile(np.array(elsewhere, np.float32)[:, None, None], (1, TILE, TILE))
        for top, left in product(range(0, height, TILE), range(0, width, TILE)):
            values = blank[:, : height - top, : width - left]
            if cells := filled.get((top, left)):
                values = values.copy()
                for (y, x), measures in cells:
                    values[:, y - top, x - left] = np.array(measures, np.float32)
            yield Tile(top, left, values, not cells)

    def manifest(self) -> dict[str, Any]:
        models = {model.digest: msgspec.to_builtins(model) for model in self._models.values()}
        return {
            "tocsin": version("tocsin"),
            "exercise": self.exercise,
            "grid": {
                "crs": CRS,
                "cell_deg": self.frame.grid.cell_deg,
                "bbox": list(self.frame.bbox),
                "height": self.shape[2],
                "width": self.shape[3],
                "geotransform": list(self.frame.geotransform),
            },
            "channels": self.channels,
            "models": list(models.values()),
            "weeks": [
                {
                    "week": week,
                    "start": monday(week).isoformat(),
                    "hours_covered": hours,
                    "model": self._models[week].digest if week in self._models else None,
                }
                for week, hours in zip(self.weeks, self.hours_covered, strict=True)
            ],
        }
