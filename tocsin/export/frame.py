"""The part of the grid that an export covers, as an image: north up, west on the left."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tocsin.errors import InputError
from tocsin.export.raster import WGS84, Raster, Spread
from tocsin.geo.columns import Array
from tocsin.geo.grid import Grid, parse_box

GLOBE = "-180,-90,180,90"


@dataclass(frozen=True)
class Frame(Raster):
    crs = WGS84

    grid: Grid
    rows: range
    columns: range

    @classmethod
    def from_bbox(cls, grid: Grid, bbox: str) -> "Frame":
        """The whole cells that cover "west,south,east,north"."""
        rows, columns = grid.span(*parse_box(bbox))
        return cls(grid, rows, columns[: grid.columns])

    @classmethod
    def around(cls, grid: Grid, cells: Iterable[int]) -> "Frame":
        positions = [grid.position(cell) for cell in set(cells)]
        if not positions:
            raise InputError("No post was placed in these weeks, so there is no area to export. Pass --bbox.")
        return cls(grid, *(range(min(axis), max(axis) + 1) for axis in zip(*positions, strict=True)))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    @property
    def geotransform(self) -> tuple[float, ...]:
        """Across the antimeridian, longitudes run on past 180."""
        north, west = self.grid.point(self.rows.stop, self.columns.start)
        return west, self.grid.cell_deg, 0.0, north, 0.0, -self.grid.cell_deg

    def _pixels_of(self, cells: Array) -> Array:
        row, column = np.divmod(cells - 1, self.grid.columns)
        y, x = self.rows.stop - 1 - row, (column - self.columns.start) % self.grid.columns
        height, width = self.shape
        return np.where((y >= 0) & (y < height) & (x < width), y * width + x, -1)

    def pixels(self, lat: Array, lon: Array) -> Array:
        return self._pixels_of(self.grid.cells(lat, lon))

    def spread(self, cells: Array, grid: Grid) -> Spread:
        pixels = self._pixels_of(cells)
        inside = np.flatnonzero(pixels >= 0)
        return Spread(inside, pixels[inside], np.ones(len(inside)))

    def describe(self) -> dict[str, Any]:
        return {**super().describe(), "cell_deg": self.grid.cell_deg}
