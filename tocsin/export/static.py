"""Channels that are the same every week, such as population, from a user's rasters."""

import hashlib
import re
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rasterio.crs import CRS

from tocsin.errors import InputError
from tocsin.export.raster import TILE, Raster, open_raster
from tocsin.export.resampling import resampled


class Static:
    """From NAME=FILE. A `total`, such as a head count, is added up; anything else is averaged."""

    def __init__(self, choice: str, total: bool = False) -> None:
        if not (named := re.fullmatch(r"([A-Za-z]\w*)=(.+)", choice)):
            raise InputError(f'"{choice}" must look like population=density.tif: a name for the channel, then a file.')
        self.name, self._path = named[1], Path(named[2]).expanduser()
        self._total = total
        with open_raster(self._path) as image, self._path.open("rb") as file:
            if image.count != 1:
                raise InputError(f"{self._path} has {image.count} bands. Save the one that you want by itself.")
            self._digest = hashlib.file_digest(file, "sha256").hexdigest()
        self._packed: dict[tuple[Raster, int, int], bytes] = {}

    def describe(self) -> dict[str, Any]:
        return {"file": self._path.name, "sha256": self._digest, "resampling": "sum" if self._total else "average"}

    def tile(self, raster: Raster, top: int, left: int) -> NDArray[np.float32]:
        """NaN where the file has no value. Tiles are kept compressed, for the next week."""
        shape = min(TILE, raster.shape[0] - top), min(TILE, raster.shape[1] - left)
        if (raster, top, left) not in self._packed:
            x, y = raster.xy(top + np.arange(shape[0] + 1), left + np.arange(shape[1] + 1))
            with open_raster(self._path) as image:
                values = resampled(image, CRS.from_user_input(raster.crs), x, y, self._total)
                values = (values * image.scales[0] + image.offsets[0]).astype(np.float32)
            self._packed[raster, top, left] = zlib.compress(values.tobytes(), 1)
        return np.frombuffer(zlib.decompress(self._packed[raster, top, left]), np.float32).reshape(shape)
