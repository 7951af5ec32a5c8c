"""Channels that are the same every week, such as population, from a user's rasters."""

import hashlib
import re
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from numpy.typing import NDArray
from rasterio.crs import CRS
from rasterio.transform import Affine
from rasterio.warp import Resampling, reproject

from tocsin.errors import InputError
from tocsin.export.raster import TILE, Raster, open_raster
from tocsin.geo.columns import Array


def _overlapping(edges: Array, *ends: float) -> Array:
    """Which of the pixels between those edges reach in between the two ends."""
    inside = np.clip(edges, min(ends), max(ends))
    overlapping: Array = np.diff(inside) / np.diff(edges) > 1e-6
    return overlapping


class Static:
    """From NAME=FILE. A `total`, such as a head count, is added up; anything else is averaged."""

    def __init__(self, choice: str, total: bool = False) -> None:
        if not (named := re.fullmatch(r"([A-Za-z]\w*)=(.+)", choice)):
            raise InputError(f'"{choice}" must look like population=density.tif: a name for the channel, then a file.')
        self.name, self._path = named[1], Path(named[2]).expanduser()
        self._resampling = Resampling.sum if total else Resampling.average
        with open_raster(self._path) as image, self._path.open("rb") as file:
            if image.count != 1:
                raise InputError(f"{self._path} has {image.count} bands. Save the one that you want by itself.")
            self._digest = hashlib.file_digest(file, "sha256").hexdigest()
        self._packed: dict[tuple[Raster, int, int], bytes] = {}

    def describe(self) -> dict[str, Any]:
        return {"file": self._path.name, "sha256": self._digest, "resampling": self._resampling.name}

    def tile(self, raster: Raster, top: int, left: int) -> NDArray[np.float32]:
        """NaN where the file has no value. Tiles are kept compressed, for the next week."""
        shape = min(TILE, raster.shape[0] - top), min(TILE, raster.shape[1] - left)
        if (raster, top, left) not in self._packed:
            with open_raster(self._path) as image:
                values = self._warped(image, raster, top, left, shape) * image.scales[0] + image.offsets[0]
            self._packed[raster, top, left] = zlib.compress(values.tobytes(), 1)
        return np.frombuffer(zlib.decompress(self._packed[raster, top, left]), np.float32).reshape(shape)

    def _warped(self, image: Any, raster: Raster, top: int, left: int, shape: tuple[int, int]) -> NDArray[np.float32]:
        crs, values = CRS.from_user_input(raster.crs), np.full(shape, np.nan, np.float32)
        in_degrees = crs.is_geographic and image.crs.is_geographic
        _, width, _, _, _, height = raster.geotransform
        x, y = raster.xy(top + np.arange(shape[0] + 1), left + np.arange(shape[1] + 1))
        # Either side may count longitudes past 180, and GDAL does not wrap them.
        for turn in (0, -360, 360) if in_degrees else (0,):
            wanted = np.isnan(values)
            if in_degrees or crs == image.crs:  # GDAL would also fill a pixel that only touches the file's edge
                west, south, east, north = image.bounds
                wanted &= np.outer(_overlapping(y, south, north), _overlapping(x + turn, west, east))
            if wanted.any():
                where = {"dst_transform": Affine(width, 0, x[0] + turn, 0, height, y[0]), "dst_crs": crs}
                # Beside a gap in the file, a sum leaves slivers that would pass for zeros. An average does not.
                for resampling in dict.fromkeys((Resampling.average, self._resampling)):
                    part = np.full_like(values, np.nan)
                    reproject(rasterio.band(image, 1), part, **where, dst_nodata=np.nan, resampling=resampling)
                    wanted &= ~np.isnan(part)
                values[wanted] = part[wanted]
        return values
