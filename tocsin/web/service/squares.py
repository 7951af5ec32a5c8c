"""Gathering a week's cells into squares that are few enough to draw."""

from dataclasses import dataclass

import numpy as np

from tocsin.geo.columns import Array
from tocsin.geo.grid import Grid

Box = tuple[float, float, float, float]
"""West, south, east and north. West is the greater across the antimeridian."""

MIN_LIMIT = 100
"""The globe has 72 of the largest squares."""
_SIDES_DEG = (30, 10, 5, 2, 1, 0.5, 0.25, 0.1, 0.05)


@dataclass(frozen=True)
class Gathering:
    side: int
    """In cells."""
    members: Array
    """Positions in the week's columns."""
    squares: Array
    """The square of each member, numbered from 0 without gaps."""
    count: int

    def sum(self, values: Array) -> Array:
        return np.bincount(self.squares, values, self.count)

    def highest(self, values: Array) -> Array:
        """For each square, the first of its members with the highest value."""
        top, first = np.full(self.count, -np.inf), np.full(self.count, len(values))
        np.maximum.at(top, self.squares, values := values.astype(float))
        (tied,) = np.nonzero(values == top[self.squares])
        np.minimum.at(first, self.squares[tied], tied)
        return first


def _sides(grid: Grid, least_deg: float) -> list[int]:
    """From the largest down. They all divide the globe evenly."""
    ratios = [degrees / grid.cell_deg for degrees in _SIDES_DEG]
    sides = [round(ratio) for ratio in ratios if ratio > 1.5 and abs(ratio - round(ratio)) < 1e-6] + [1]
    return [side for side in sides if side * grid.cell_deg >= least_deg - 1e-9] or sides[:1]


def _touching(grid: Grid, cells: Array, box: Box, side: int) -> tuple[Array, Array]:
    """The cells of every square that touches the box, and their squares. So panning changes no square's figures."""
    rows, columns = grid.span(*box)
    across, west = grid.columns // side, columns.start // side
    edges = np.array([rows.start // side, -(-rows.stop // side)], cells.dtype) * (side * grid.columns) + 1
    first, stop = cells.searchsorted(edges)
    row = (cells[first:stop] - 1) // grid.columns
    column = (cells[first:stop] - 1 - row * grid.columns) // side
    east = -(-columns.stop // side)
    (inside,) = np.nonzero((column >= west) & (column < east) | (column < east - across))
    return first + inside, (row // side * across + column)[inside]


def gather(grid: Grid, cells: Array, box: Box, least_deg: float, limit: int) -> Gathering:
    """Into the smallest squares, of at least `least_deg`, of which no more than `limit` have posts."""
    best = None
    for side in _sides(grid, least_deg):
        members, squares = _touching(grid, cells, box, side)
        ordered = np.sort(squares)
        filled = ordered[np.diff(ordered, prepend=-1) != 0]
        if best and len(filled) > limit:
            break
        best = side, members, squares, filled
    assert best
    side, members, squares, filled = best
    return Gathering(side, members, filled.searchsorted(squares), len(filled))
