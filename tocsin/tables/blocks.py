"""Many rows at once, as Arrow columns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tocsin.tables.rows import Row


def _readable(column: pa.Array) -> pa.Array:
    """Times as text, since Python's datetime holds neither nanoseconds nor a year that is far out."""
    if not pa.types.is_timestamp(column.type):
        return column
    return column.cast(pa.timestamp(column.type.unit)).cast(pa.string())  # Arrow holds zoned times as UTC


@dataclass(frozen=True)
class Block:
    first: int
    """The number of its first row."""
    batch: pa.RecordBatch = field(repr=False)
    fields: Mapping[str, str]
    """The file's name for each `Column` that it has."""

    def __len__(self) -> int:
        return len(self.batch)

    def column(self, name: str) -> pa.Array:
        """Nulls, if the file lacks it."""
        column = self.batch[self.fields[name]] if name in self.fields else pa.nulls(len(self), pa.string())
        return column.dictionary_decode() if pa.types.is_dictionary(column.type) else column

    def rows(self, positions: NDArray[np.intp] | None = None) -> Iterator[Row]:
        batch = self.batch if positions is None else self.batch.take(positions)
        records = pa.table({name: _readable(batch[name]) for name in batch.schema.names}).to_pylist()
        for at, record in zip(range(len(self)) if positions is None else positions.tolist(), records, strict=True):
            yield Row(self.first + at, None, record, {name: record[key] for name, key in self.fields.items()})
