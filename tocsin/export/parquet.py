"""One Parquet table, with a row group for each week and the manifest in its metadata."""

import json
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import pyarrow.parquet as pq

from tocsin.export.cube import Cube
from tocsin.export.rows import week_rows


def write(cube: Cube, weeks: Iterable[str], path: Path) -> None:
    tables = (week_rows(cube, week) for week in weeks)
    first = next(tables)
    with pq.ParquetWriter(path, first.schema.with_metadata({"tocsin": json.dumps(cube.manifest())})) as writer:
        for table in chain([first], tables):
            writer.write_table(table)
