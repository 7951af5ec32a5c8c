"""Outlines as SVG tiles. Land and lines come apart and in one colour, so that the stylesheet can tint each."""

from enum import StrEnum
from functools import cache, lru_cache

import numpy as np
import shapely

from tocsin.geo.columns import Array
from tocsin.web.dashboard.basemap import outlines

TILE_PX = 512
MAX_ZOOM = 11
_PROVINCES_FROM_ZOOM = 5
_MARGIN_PX = 4
_STROKES = {
    "provinces": 'stroke-width=".6" opacity=".4"',
    "borders": 'stroke-width="1"',
    "disputed": 'stroke-width="1" stroke-dasharray="3 3"',
}


class Sheet(StrEnum):
    LAND = "land"
    LINES = "lines"


def mercator(lon_lat: Array) -> Array:
    """Onto the unit square, from the north-west corner."""
    north = np.arcsinh(np.tan(np.radians(lon_lat[:, 1].clip(-85.06, 85.06))))
    return np.column_stack((lon_lat[:, 0] / 360 + 0.5, 0.5 - north / (2 * np.pi)))


@cache
def _projected() -> dict[str, Array]:
    return {name: shapely.transform(shapes, mercator) for name, shapes in outlines.load().items()}


def _path(layer: str, zoom: int, x: int, y: int) -> str:
    world_px, corner = 256 * 2**zoom, np.array((x, y)) * TILE_PX
    low, high = (corner - _MARGIN_PX) / world_px, (corner + TILE_PX + _MARGIN_PX) / world_px
    shapes = _projected()[layer]
    bounds = shapely.bounds(shapes)
    within = (bounds[:, :2] < high).all(1) & (bounds[:, 2:] > low).all(1)
    visible = (bounds[:, 2:] - bounds[:, :2]).max(1) * world_px > (1.5 if layer == outlines.LAND else 0)
    runs = []
    for shape in shapes[within & visible]:
        # Pressing a ring flat against the tile's edges clips it, even if it crosses itself, which GEOS refuses.
        parts = [shape] if layer == outlines.LAND else shapely.get_parts(shapely.clip_by_rect(shape, *low, *high))
        for part in parts:
            line = shapely.linestrings(shapely.get_coordinates(part).clip(low, high) * world_px - corner)
            points = shapely.get_coordinates(line.simplify(0.35, preserve_topology=False)).round(1)
            runs.append("M" + " ".join(map(str, points.ravel().tolist())))
    return "".join(runs)


@lru_cache(maxsize=1024)
def tile(sheet: Sheet, zoom: int, x: int, y: int) -> str:
    if sheet is Sheet.LAND:
        body = f'<path fill="#b8d4ff" fill-rule="evenodd" d="{_path(outlines.LAND, zoom, x, y)}"/>'
    else:
        lines = "".join(
            f'<path {stroke} d="{_path(layer, zoom, x, y)}"/>'
            for layer, stroke in _STROKES.items()
            if layer != "provinces" or zoom >= _PROVINCES_FROM_ZOOM
        )
        body = f'<g fill="none" stroke="#7d8896" stroke-opacity="{min(0.2 + zoom / 7, 1.0):.2}">{lines}</g>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {TILE_PX} {TILE_PX}">{body}</svg>'
