"""One GeoTIFF for a week, with a named band for each channel."""

import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import rasterio
from rasterio.transform import Affine
from rasterio.windows import Window

from tocsin.export.cube import Cube
from tocsin.export.raster import TILE
from tocsin.store.identity import EXERCISE_NOTICE


def write(cube: Cube, weeks: Iterable[str], path: Path) -> None:
    [week] = weeks
    _, bands, height, width = cube.shape
    layout = {"tiled": True, "blockxsize": TILE, "blockysize": TILE, "interleave": "band", "bigtiff": "if_safer"}
    packing = {"compress": "deflate", "zlevel": 1, "num_threads": "all_cpus"}
    transform = Affine.from_gdal(*cube.frame.geotransform)
    tags = cube.about(week) | {"min_authors": cube.extras.min_authors}
    # GDAL only logs a failed write, as on a full disk, so it writes to memory and Python writes the file.
    with rasterio.Env(GDAL_CACHEMAX=64 << 20), rasterio.MemoryFile() as memory:
        with memory.open(
            "GTiff", width, height, bands, cube.frame.crs, transform, "float32", np.nan, **layout, **packing
        ) as image:
            image.descriptions = cube.channels
            image.update_tags(**{name: json.dumps(value).strip('"') for name, value in tags.items()})
            if cube.exercise:
                image.update_tags(exercise="true", TIFFTAG_IMAGEDESCRIPTION=EXERCISE_NOTICE)
            for tile in cube.tiles(week):
                image.write(tile.values, window=Window(tile.x, tile.y, tile.values.shape[2], tile.values.shape[1]))
        path.write_bytes(memory.getbuffer())
