"""The channels that come from posts. Counts are 0 only where a covered week is known to have none."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tocsin.export.raster import Raster
from tocsin.export.sparse import Sparse
from tocsin.geo.columns import Array
from tocsin.geo.grid import Grid
from tocsin.records import ModelInfo
from tocsin.store.coordination import Shares
from tocsin.store.counts import POSTS, CellWeek, SignalCounts, measure_names
from tocsin.store.store import Store
from tocsin.weeks import WEEK_HOURS


def is_average(channel: str) -> bool:
    return channel.endswith("_mean") or channel in ("coordinated_share", "coverage")


@dataclass(frozen=True)
class PostChannels:
    store: Store
    shares: Shares
    grid: Grid
    signals: list[str]
    min_authors: int

    @property
    def names(self) -> list[str]:
        return [*measure_names(self.signals), "coordinated_share", "coverage"]

    def shown(self, week: str, model: ModelInfo) -> list[CellWeek]:
        return [counts for counts in self.store.cells(week, model) if counts.authors >= self.min_authors]

    def week(self, week: str, model: ModelInfo | None, hours: int, raster: Raster) -> tuple[Sparse, float]:
        """With how many of the shown posts lie outside the raster."""
        unknown: list[float | None] = [None] * (len(self.names) - 1)
        measured, elsewhere = {}, unknown
        if model:
            # A gap among zeros would point at the very cell that is to be hidden, so then there are no zeros.
            if not self.min_authors:
                measured = dict.fromkeys(self.store.dropped(week), unknown)
                calm = CellWeek(week, 0, 0, 0, dict.fromkeys(model.thresholds, SignalCounts(np.nan, 0, 0)))
                elsewhere = [*calm.measures(self.signals), None] if hours else unknown
            shares = self.shares(self.store, week)
            for counts in self.shown(week, model):
                measured[counts.cell] = [*counts.measures(self.signals), shares.get(counts.cell)]
        cells = sorted(measured)
        values = np.array([measured[cell] for cell in cells], float).reshape(len(cells), len(unknown))
        pixels, gathered = self._gathered(np.array(cells, np.int64), values, raster)
        coverage = np.where(np.isnan(gathered[:, :1]), 0, hours / WEEK_HOURS)
        outside = np.nansum(values[:, POSTS]) - np.nansum(gathered[:, POSTS])
        return Sparse(
            pixels, np.hstack([gathered, coverage]), np.array([*elsewhere, hours / WEEK_HOURS], float)
        ), outside

    def _gathered(self, cells: Array, values: Array, raster: Raster) -> tuple[Array, Array]:
        """Counts are added up, and averages are weighted by posts. A pixel with no known cell is missing."""
        spread = raster.spread(cells, self.grid)
        pixels, into = np.unique(spread.pixel, return_inverse=True)
        shares = csr_array((spread.share, (into, spread.cell)), (len(pixels), len(cells)))
        averaged = np.array([is_average(name) for name in self.names[:-1]])
        weights = np.where(np.isnan(values), 0, np.where(averaged, values[:, :1], 1))
        totals, known = shares @ (np.nan_to_num(values) * weights), shares @ weights
        totals[known == 0] = np.nan
        totals[:, averaged] = (totals[:, averaged] / known[:, averaged]).round(6)
        return pixels, totals
