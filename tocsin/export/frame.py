"""The part of the grid that an export covers, as an image: north up, west on the left."""

from collections.abc import Iterable
from dataclasses import dataclass

from tocsin.errors import InputError
from tocsin.geo.grid import Grid

CRS = "EPSG:4326"


@dataclass(frozen=True)
class Frame:
    grid: Grid
    rows: range
    columns: range

    @classmethod
    def from_bbox(cls, grid: Grid, bbox: str) -> "Frame":
        """The whole cells that cover "west,south,east,north"."""
        try:
            west, south, east, north = map(float, bbox.split(","))
        except ValueError:
            raise InputError(f'--bbox "{bbox}" is not four numbers. Write west,south,east,north in degrees.') from None
        if abs(west) <= 180 and abs(east) <= 180 and -90 <= south < north <= 90:
            rows, columns = grid.span(west, south, east, north)
            if rows and columns and west != east:
                return cls(grid, rows, columns[: grid.columns])
        raise InputError(
            f"--bbox {bbox} is not an area on the globe. The order is west,south,east,north, with longitudes within "
            "±180, latitudes within ±90 and south below north."
        )

    @classmethod
    def around(cls, grid: Grid, cells: Iterable[int]) -> "Frame":
        positions = [grid.position(cell) for cell in set(cells)]
        if not positions:
            raise InputError("No post was placed in these weeks, so there is no area to export. Pass --bbox.")
        rows, columns = zip(*positions, strict=True)
        return cls(grid, range(min(rows), max(rows) + 1), range(min(columns), max(columns) + 1))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    @property
    def bbox(self) -> tuple[float, float, float, float]:
        """Across the antimeridian, east is above 180."""
        south, west = self.grid.point(self.rows.start, self.columns.start)
        north, east = self.grid.point(self.rows.stop, self.columns.stop)
        return west, south, east, north

    @property
    def geotransform(self) -> tuple[float, ...]:
        """In GDAL's order."""
        west, _, _, north = self.bbox
        return west, self.grid.cell_deg, 0.0, north, 0.0, -self.grid.cell_deg

    def latitudes(self) -> list[float]:
        return [self.grid.point(row + 0.5, 0)[0] for row in reversed(self.rows)]

    def longitudes(self) -> list[float]:
        return [self.grid.point(0, column + 0.5)[1] for column in self.columns]

    def pixel(self, cell: int) -> tuple[int, int] | None:
        """y and x, or None outside the frame."""
        row, column = self.grid.position(cell)
        x = (column - self.columns.start) % self.grid.columns
        return (self.rows.stop - 1 - row, x) if row in self.rows and x < len(self.columns) else None
