"""One GeoJSON collection, with a polygon for each pixel and week where something happened."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import json

from tocsin.export.cube import Cube
from tocsin.export.raster import Raster
from tocsin.export.rows import week_rows
from tocsin.geo.columns import Array

_RING = (0, 0), (1, 0), (1, 1), (0, 1), (0, 0)
_ROWS_AT_ONCE = 10_000


def _outlines(raster: Raster, pixels: Array) -> Iterator[dict[str, Any] | None]:
    """Anticlockwise, in degrees. None for a pixel that is partly off the globe."""
    y, x = np.divmod(pixels, raster.shape[1])
    _, width, _, _, _, height = raster.geotransform
    ring = _RING if width * height < 0 else _RING[::-1]
    corners = np.array([raster.lon_lat(y + down, x + right) for down, right in ring]).transpose(2, 0, 1)
    sound = np.isfinite(corners).all((1, 2))
    corners[~sound] = 0
    # A pixel across the antimeridian stays in one piece, on the side of its middle.
    lon = np.unwrap(corners[..., 0], period=360)
    corners[..., 0] = lon - 360 * np.floor(lon[:, :4].mean(1, keepdims=True) / 360 + 0.5)
    for outline, is_sound in zip(corners.round(7).tolist(), sound, strict=True):
        yield {"type": "Polygon", "coordinates": [outline]} if is_sound else None


def _features(cube: Cube, week: str) -> Iterator[dict[str, Any]]:
    table, pixels = week_rows(cube, week), cube.sparse(week).pixels
    for start in range(0, len(table), _ROWS_AT_ONCE):
        some = slice(start, start + _ROWS_AT_ONCE)
        for outline, row in zip(_outlines(cube.frame, pixels[some]), table[some].to_pylist(), strict=True):
            yield {"type": "Feature", "geometry": outline, "properties": row}


def write(cube: Cube, weeks: Iterable[str], path: Path) -> None:
    with path.open("wb") as file:
        file.write(b'{"type":"FeatureCollection","tocsin":%b,"features":[' % json.encode(cube.manifest()))
        for at, feature in enumerate(feature for week in weeks for feature in _features(cube, week)):
            file.write((b",\n" if at else b"\n") + json.encode(feature))
        file.write(b"\n]}\n")
