"""A week as a table: a row for each pixel where something happened."""

import numpy as np
import pyarrow as pa

from tocsin.export.cube import Cube
from tocsin.export.history import EVENT_CHANNELS
from tocsin.export.posts import is_average
from tocsin.export.sparse import by_tile
from tocsin.geo.grid import Grid
from tocsin.weeks import monday

_PRIO_GRID = Grid(0.5)


def week_rows(cube: Cube, week: str) -> pa.Table:
    """In the order of `cube.sparse(week).pixels`. A missing value is null."""
    sparse, width, own_grid = cube.sparse(week), cube.frame.shape[1], not cube.extras.template
    y, x = np.divmod(sparse.pixels, width)
    lon, lat = cube.frame.lon_lat(y + 0.5, x + 0.5)
    # A pixel on the rim of a map of the world may have its centre off the globe.
    off = ~(np.isfinite(lon) & (abs(lat) <= 90))
    lat, lon = np.where(off, 0, lat), ((np.where(off, 0, lon) + 180) % 360 - 180).round(10)
    columns = {
        "week": pa.repeat(week, len(y)),
        "start": pa.repeat(monday(week), len(y)),
        **({"cell": cube.grid.cells(lat, lon)} if own_grid else {"y": y, "x": x}),
        "priogrid_gid": pa.array(_PRIO_GRID.cells(lat, lon), mask=off),
        "lat": pa.array(lat, mask=off),
        "lon": pa.array(lon, mask=off),
    }
    for name, values in zip(cube.channels, sparse.values.T, strict=False):
        whole = name in EVENT_CHANNELS or (own_grid and not is_average(name))
        columns[name] = pa.array(values, from_pandas=True).cast(pa.int64() if whole else pa.float64())
    for static in cube.extras.statics:
        values = np.empty(len(y), np.float32)
        for corner, (some, row, column) in by_tile(sparse.pixels, width):
            values[some] = static.tile(cube.frame, *corner)[row, column]
        columns[static.name] = pa.array(values, from_pandas=True)
    return pa.table(columns | ({"exercise": pa.repeat(True, len(y))} if cube.exercise else {}))
