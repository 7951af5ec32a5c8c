"""One Zarr group that xarray and GDAL both open."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from pyproj import CRS

from tocsin.export.cube import Cube
from tocsin.export.raster import TILE
from tocsin.store.identity import EXERCISE_NOTICE
from tocsin.weeks import monday

VARIABLE = "features"


def _coordinates(group: zarr.Group, cube: Cube, crs: CRS) -> None:
    def add(name: str, dimensions: list[str], values: Any, **attributes: Any) -> None:
        attributes["_ARRAY_DIMENSIONS"] = dimensions
        data = np.asarray(values)
        array = group.create_array(name, shape=data.shape, dtype=data.dtype, fill_value=None, attributes=attributes)
        array.with_config({"write_empty_chunks": True})[...] = data

    days = np.array([monday(week) for week in cube.weeks], "datetime64[D]").astype(np.int32)
    add("time", ["time"], days, units="days since 1970-01-01", calendar="proleptic_gregorian")
    add("week", ["time"], cube.weeks)
    add("hours_covered", ["time"], np.array([cube.hours_covered(week) for week in cube.weeks], np.int16))
    add("channel", ["channel"], cube.channels)
    axes, wkt = {about["axis"]: about for about in crs.cs_to_cf()}, crs.to_wkt()
    x, y = cube.frame.xy(*(np.arange(side) + 0.5 for side in cube.frame.shape))
    add("y", ["y"], y, **axes.get("Y", {}))
    add("x", ["x"], x, **axes.get("X", {}))
    add("spatial_ref", [], 0, crs_wkt=wkt, spatial_ref=wkt, GeoTransform=" ".join(map(str, cube.frame.geotransform)))


def write(cube: Cube, weeks: Iterable[str], path: Path) -> None:
    crs = CRS(cube.frame.crs)
    notice = {"title": EXERCISE_NOTICE} if cube.exercise else {}
    # Format 2 has text coordinates in its specification, and more readers.
    group = zarr.create_group(path, zarr_format=2, attributes={**notice, **cube.manifest()})
    _coordinates(group, cube, crs)
    features = group.create_array(
        VARIABLE,
        shape=cube.shape,
        chunks=(1, cube.shape[1], min(TILE, cube.shape[2]), min(TILE, cube.shape[3])),
        dtype=np.float32,
        fill_value=np.nan,
        compressors=[{"id": "zstd", "level": 1}],
        attributes={
            **notice,
            "_ARRAY_DIMENSIONS": ["time", "channel", "y", "x"],
            "_CRS": {"wkt": crs.to_wkt()},
            "coordinates": "week hours_covered spatial_ref",
            "grid_mapping": "spatial_ref",
        },
    )
    for time, week in enumerate(weeks):
        # Most of the world is blank, so each shape of blank tile is compressed once and its file copied.
        blanks: dict[tuple[int, ...], Path] = {}
        for tile in cube.tiles(week):
            chunk = path / VARIABLE / features.metadata.encode_chunk_key((time, 0, tile.y // TILE, tile.x // TILE))
            if tile.blank and (first := blanks.setdefault(tile.values.shape, chunk)) != chunk:
                if first.exists():  # Zarr keeps no file for a tile that is all NaN
                    shutil.copyfile(first, chunk)
            else:
                features[time, :, tile.y : tile.y + TILE, tile.x : tile.x + TILE] = tile.values
    zarr.consolidate_metadata(path)
