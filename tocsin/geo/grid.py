"""The global latitude-longitude grid, nested in PRIO-GRID and numbered like it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tocsin.errors import InputError

# Cell edges are found in whole nanodegrees: in floating point, (32.35 + 90) / 0.05 falls just short of its edge.
_NANO = 10**9
_PRIO_CELL = _NANO // 2


@dataclass(frozen=True)
class Grid:
    """Square cells, numbered from 1 at the south-west corner, eastwards and then northwards.

    A cell owns its south and west edges. Latitude 90 and longitude 180 belong to the last row and column.
    """

    cell_deg: float = 0.05

    def __post_init__(self) -> None:
        if not 0.01 <= self.cell_deg <= 0.5 or _PRIO_CELL % self._step:
            raise InputError(
                f"A cell of {self.cell_deg}° does not nest in PRIO-GRID's 0.5°. "
                "Set TOCSIN_CELL_DEG to 0.01, 0.025, 0.05, 0.1, 0.25 or 0.5."
            )

    @cached_property
    def _step(self) -> int:
        return round(self.cell_deg * _NANO)

    @cached_property
    def rows(self) -> int:
        return 180 * _NANO // self._step

    @cached_property
    def columns(self) -> int:
        return 2 * self.rows

    def cell(self, lat: float, lon: float) -> int:
        if not (-90 <= lat <= 90 and -180 <= lon <= 180):
            raise ValueError("coordinates are off the globe")
        row = min((round(lat * _NANO) + 90 * _NANO) // self._step, self.rows - 1)
        column = min((round(lon * _NANO) + 180 * _NANO) // self._step, self.columns - 1)
        return row * self.columns + column + 1

    def cells(self, lat: NDArray[np.float64], lon: NDArray[np.float64]) -> NDArray[np.int64]:
        """`cell` for many points, all of them on the globe."""
        row = np.minimum((np.rint(lat * _NANO).astype(np.int64) + 90 * _NANO) // self._step, self.rows - 1)
        column = np.minimum((np.rint(lon * _NANO).astype(np.int64) + 180 * _NANO) // self._step, self.columns - 1)
        return np.asarray(row * self.columns + column + 1, np.int64)

    def position(self, cell: int) -> tuple[int, int]:
        """Row from the south and column from the west, both from 0."""
        return divmod(cell - 1, self.columns)

    def point(self, row: float, column: float) -> tuple[float, float]:
        """Latitude and longitude at a position; whole numbers give a cell's south-west corner."""
        return (row * self._step - 90 * _NANO) / _NANO, (column * self._step - 180 * _NANO) / _NANO

    def centre(self, cell: int) -> tuple[float, float]:
        row, column = self.position(cell)
        return self.point(row + 0.5, column + 0.5)

    def span(self, west: float, south: float, east: float, north: float) -> tuple[range, range]:
        """The rows and columns that cover a box. Across the antimeridian, columns count on past the last one."""

        def cover(low: float, high: float, origin: int) -> range:
            start, stop = (round(edge * _NANO) + origin * _NANO for edge in (low, high))
            return range(start // self._step, -(-stop // self._step))

        return cover(south, north, 90), cover(west, east + 360 * (east < west), 180)


def parse_box(text: str) -> tuple[float, float, float, float]:
    """West, south, east and north. West is the greater in a box across the antimeridian."""
    try:
        west, south, east, north = map(float, text.split(","))
    except ValueError:
        raise InputError(f'The box "{text}" is not four numbers. Write west,south,east,north in degrees.') from None
    width = east - west + 360 * (east < west)
    if not (
        abs(west) <= 180 and abs(east) <= 180 and south >= -90 and north <= 90 and min(width, north - south) > 1e-6
    ):
        raise InputError(
            f"The box {text} is not an area on the globe. The order is west,south,east,north, with longitudes within "
            "±180, latitudes within ±90 and south below north."
        )
    return west, south, east, north
