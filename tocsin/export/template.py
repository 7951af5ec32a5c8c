"""A user's own grid, in any projection. Each cell is shared out among the pixels by area."""

import math
from functools import lru_cache
from pathlib import Path

import numpy as np
from pyproj import Transformer

from tocsin.errors import InputError
from tocsin.export.raster import WGS84, Raster, Spread, open_raster
from tocsin.geo.columns import Array
from tocsin.geo.grid import Grid

MAX_PIXELS_ACROSS_A_CELL = 128
_POINTS_ACROSS = 16, 512
_POINTS_ACROSS_A_PIXEL = 8
_CELLS_REMEMBERED = 1 << 14


class Template(Raster):
    def __init__(self, path: Path) -> None:
        with open_raster(path) as image:
            self.crs = image.crs.to_string() if image.crs.to_epsg(100) else image.crs.to_wkt()
            self._shape: tuple[int, int] = image.shape
            self._geotransform: tuple[float, ...] = image.transform.to_gdal()
            self._in_degrees = image.crs.is_geographic
        if self._geotransform[2] or self._geotransform[4]:
            raise InputError(f"{path} is rotated. Give a template whose rows run along its x axis.")
        self._path = path
        self._project = Transformer.from_crs(WGS84, self.crs, always_xy=True).transform
        self._footprint = lru_cache(_CELLS_REMEMBERED)(self._measure)

    @property
    def shape(self) -> tuple[int, int]:
        return self._shape

    @property
    def geotransform(self) -> tuple[float, ...]:
        return self._geotransform

    def _position(self, lat: Array, lon: Array) -> Array:
        """Rows and columns, with their fractions. NaN where the projection does not reach."""
        left, width, _, top, _, height = self._geotransform
        x, y = self._project(lon[None], lat[None])  # pyproj takes a flat array of one for a number
        x, y = (np.where(np.isfinite(axis), axis, np.nan).reshape(-1) for axis in (x, y))
        if self._in_degrees:
            x -= 360 * np.floor((x - left - width * self._shape[1] / 2) / 360 + 0.5)
        return np.stack([(y - top) / height, (x - left) / width])

    def pixels(self, lat: Array, lon: Array) -> Array:
        row, column = np.floor(self._position(lat, lon))
        inside = (row >= 0) & (row < self._shape[0]) & (column >= 0) & (column < self._shape[1])
        pixels: Array = np.where(inside, row * self._shape[1] + column, -1).astype(np.int64)
        return pixels

    def _measure(self, grid: Grid, cell: int, across: int) -> tuple[Array, Array]:
        """By a lattice of points. Their number is a power of two, so the shares add up to exactly 1."""
        steps = (np.indices((across, across)).reshape(2, -1) + 0.5) / across * grid.cell_deg
        south, west = grid.point(*grid.position(cell))
        pixels = self.pixels(south + steps[0], west + steps[1])
        pixels, points = np.unique(pixels[pixels >= 0], return_counts=True)
        return pixels, points / across**2

    def spread(self, cells: Array, grid: Grid) -> Spread:
        lat, lon = np.array([grid.centre(cell) for cell in cells.tolist()]).reshape(-1, 2).T
        centre, step = self._position(lat, lon), grid.cell_deg / 4

        def pixels_along(north: float, east: float) -> Array:
            # One of the two ways may cross the projection's seam.
            ways = (np.hypot(*self._position(lat + way * north, lon + way * east) - centre) for way in (1, -1))
            shorter: Array = np.fmin(*ways)
            return 4 * shorter

        size = np.fmax(pixels_along(step, 0), pixels_along(0, step))
        near = ((centre > -size) & (centre < np.array(self._shape)[:, None] + size)).all(0)
        if near.any() and size[near].min() > MAX_PIXELS_ACROSS_A_CELL:
            raise InputError(
                f"{self._path} has over {MAX_PIXELS_ACROSS_A_CELL} pixels across one cell of {grid.cell_deg}°, "
                "and posts are placed no closer than a cell. Give a coarser template."
            )
        parts = [(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))]
        for at in np.flatnonzero(near).tolist():
            across = 2 ** math.ceil(math.log2(np.clip(size[at] * _POINTS_ACROSS_A_PIXEL, *_POINTS_ACROSS)))
            pixels, shares = self._footprint(grid, int(cells[at]), across)
            parts.append((np.full(len(pixels), at), pixels, shares))
        return Spread(*map(np.concatenate, zip(*parts, strict=True)))
