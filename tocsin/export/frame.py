"""The part of the grid that an export covers, as an image: north up, west on the left."""

from collections.abc import Iterable
from dataclasses import dataclass

from tocsin.errors import InputError
from tocsin.geo.grid import Grid, parse_box

CRS = "EPSG:4326"


@dataclass(frozen=True)
class Frame:
    grid: Grid
    rows: range
    columns: range

    @classmethod
    def from_bbox(cls, grid: Grid, bbox: str) -> "Frame":
        """The whole cells that cover "west,south,east,north"."""
        rows, columns = grid.span(*parse_box(bbox))
        return cls(grid, rows, columns[: grid.columns])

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
