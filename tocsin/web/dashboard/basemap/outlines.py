"""Natural Earth's outlines, which are in the public domain, and the file that holds them."""

from pathlib import Path

import numpy as np
import shapely

from tocsin.geo.columns import Array

FILE = Path(__file__).with_name("outlines.npz")
LAND = "land"
LINES = ("provinces", "borders", "disputed")
_STEP_DEG = 0.004


def save(layers: dict[str, Array]) -> None:
    """Each layer is rings or lines. A point is stored as whole steps from the one before, which compress well."""
    arrays = {}
    for name, lines in layers.items():
        steps = np.diff(np.round(shapely.get_coordinates(lines) / _STEP_DEG), axis=0, prepend=0).astype("<i4")
        arrays[name] = np.ascontiguousarray(steps.view(np.uint8).T)
        arrays[f"{name}_points"] = shapely.get_num_coordinates(lines)
    np.savez_compressed(FILE, allow_pickle=False, **arrays)


def load() -> dict[str, Array]:
    """In degrees. A ring of land within another is a lake."""
    layers = {}
    with np.load(FILE) as arrays:
        for name in (LAND, *LINES):
            points = np.ascontiguousarray(arrays[name].T).view("<i4").cumsum(axis=0) * _STEP_DEG
            counts = arrays[f"{name}_points"]
            owners = np.repeat(np.arange(len(counts)), counts)
            if name == LAND:
                layers[name] = shapely.polygons(shapely.linearrings(points, indices=owners))
            else:
                layers[name] = shapely.linestrings(points, indices=owners)
    return layers
