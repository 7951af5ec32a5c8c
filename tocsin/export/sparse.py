"""A week's channels, listed only for the pixels where something happened."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tocsin.export.raster import TILE
from tocsin.geo.columns import Array


@dataclass(frozen=True)
class Sparse:
    pixels: Array
    """In order."""
    values: Array
    """Pixel × channel. NaN is missing."""
    elsewhere: Array
    """The channels of every other pixel."""

    @classmethod
    def joined(cls, parts: Sequence["Sparse"]) -> "Sparse":
        """The channels of each, side by side."""
        pixels = np.unique(np.concatenate([part.pixels for part in parts]))
        blocks = [np.tile(part.elsewhere, (len(pixels), 1)) for part in parts]
        for block, part in zip(blocks, parts, strict=True):
            block[pixels.searchsorted(part.pixels)] = part.values
        return cls(pixels, np.hstack(blocks), np.concatenate([part.elsewhere for part in parts]))


def by_tile(pixels: Array, width: int) -> Iterator[tuple[tuple[int, int], tuple[Array, Array, Array]]]:
    """The top left of each tile that has any, with their places in `pixels` and their y and x within it."""
    y, x = np.divmod(pixels, width)
    corners = (y - y % TILE) * width + x - x % TILE
    order = corners.argsort(kind="stable")
    for some in np.split(order, np.flatnonzero(np.diff(corners[order])) + 1) if len(pixels) else ():
        yield divmod(int(corners[some[0]]), width), (some, y[some] % TILE, x[some] % TILE)
