"""What every export's grid has: a projection, and pixels numbered row by row from the top left."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple
from warnings import catch_warnings

import numpy as np
import rasterio
from pyproj import Transformer
from rasterio.errors import NotGeoreferencedWarning, RasterioError

from tocsin.errors import InputError
from tocsin.geo.columns import Array
from tocsin.geo.grid import Grid

WGS84 = "EPSG:4326"
TILE = 256


class Spread(NamedTuple):
    """Which share of which cell lies in which pixel. A cell goes by its place in the list that was asked about."""

    cell: Array
    pixel: Array
    share: Array


class Raster(ABC):
    crs: str

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]: ...

    @property
    @abstractmethod
    def geotransform(self) -> tuple[float, ...]:
        """In GDAL's order."""

    @abstractmethod
    def pixels(self, lat: Array, lon: Array) -> Array:
        """The pixel of each point, or -1."""

    @abstractmethod
    def spread(self, cells: Array, grid: Grid) -> Spread: ...

    def xy(self, row: Array, column: Array) -> tuple[Array, Array]:
        """In its own projection. Whole numbers give a pixel's top left corner."""
        left, width, _, top, _, height = self.geotransform
        # Rounded, so that a coordinate can be looked up as it is written.
        return (left + width * column).round(10), (top + height * row).round(10)

    @cached_property
    def _to_degrees(self) -> Transformer:
        return Transformer.from_crs(self.crs, WGS84, always_xy=True)

    def lon_lat(self, row: Array, column: Array) -> tuple[Array, Array]:
        lon, lat = self._to_degrees.transform(*(axis.tolist() for axis in self.xy(row, column)))
        return np.array(lon), np.array(lat)

    def describe(self) -> dict[str, Any]:
        height, width = self.shape
        x, y = self.xy(np.array([0, height]), np.array([0, width]))
        box = np.array([x.min(), y.min(), x.max(), y.max()]).tolist()
        return {"crs": self.crs, "bbox": box, "height": height, "width": width, "geotransform": [*self.geotransform]}


@contextmanager
def open_raster(path: Path) -> Iterator[Any]:
    """A user's georeferenced raster."""
    if not path.is_file():
        raise InputError(f"{path} does not exist, or is no file. Check the path.")
    try:
        with catch_warnings(action="ignore", category=NotGeoreferencedWarning), rasterio.open(path.resolve()) as image:
            if not image.crs or not (image.crs.is_geographic or image.crs.is_projected) or image.transform.is_identity:
                raise InputError(f"{path} does not say where on Earth it is. Save it as a GeoTIFF with its CRS.")
            yield image
    except RasterioError as error:
        raise InputError(f"{path} cannot be read as a raster ({error}). Give a whole GeoTIFF.") from None
