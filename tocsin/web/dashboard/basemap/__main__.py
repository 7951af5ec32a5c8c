"""Rebuild `outlines.npz` from the 1:10m shapefiles of Debian's libmagics++-data, whose folder is the argument.

It needs `pip install pyshp`.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import shapefile  # type: ignore[import-not-found]
import shapely

from tocsin.geo.columns import Array
from tocsin.web.dashboard.basemap.outlines import save

# "ForgetMagics" is a line in Western Sahara that this package renames in order to hide it.
_UNSETTLED = ("Disputed", "Indefinite", "Indeterminant", "Line of control", "ForgetMagics")
_SMALLEST_DEG2 = 0.0003


def _read(name: str, wanted: Callable[[str], bool] = lambda _: True) -> list[shapely.LineString]:
    """Every ring or line of the features whose class is wanted."""
    with shapefile.Reader(Path(sys.argv[1], f"ne_10m_{name}"), encodingErrors="replace") as file:
        shapes = [file.shape(row.oid) for row in file.records(fields=["featurecla"]) if wanted(row[0])]
    parts = (part for shape in shapes if shape.points for part in np.split(np.array(shape.points), shape.parts[1:]))
    return list(map(shapely.LineString, parts))


def _rings(rings: list[shapely.LineString]) -> Array:
    large = [ring for ring in rings if shapely.Polygon(ring).area >= _SMALLEST_DEG2]
    return np.asarray(shapely.simplify(large, 0.012))


def _lines(lines: list[shapely.LineString], tolerance_deg: float) -> Array:
    joined: Array = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(lines)).simplify(tolerance_deg))
    return joined


if __name__ == "__main__":
    borders = "admin_0_boundary_lines_land"
    save(
        {
            "land": _rings(_read("land")),
            "provinces": _lines(_read("admin_1_states_provinces_lines", lambda kind: "boundary" in kind), 0.02),
            "borders": _lines(_read(borders, lambda kind: kind.startswith("International")), 0.005),
            "disputed": _lines(_read(borders, lambda kind: kind.startswith(_UNSETTLED)), 0.005),
        }
    )
