"""Parquet, a few thousand rows at a time."""

from collections.abc import Iterator
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from tocsin.errors import InputError
from tocsin.tables.columns import Matcher
from tocsin.tables.rows import Row


def _readable(column: pa.Array) -> pa.Array:
    """Times as text, since Python's datetime holds neither nanoseconds nor a year that is far out."""
    if not pa.types.is_timestamp(column.type):
        return column
    return column.cast(pa.timestamp(column.type.unit)).cast(pa.string())  # Arrow holds zoned times as UTC


class ParquetRows:
    def __init__(self, stream: IO[bytes], matcher: Matcher) -> None:
        self._name = matcher.file
        try:
            self._file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        except (pa.ArrowException, OSError) as error:
            raise self._damaged(error) from None
        header = self._file.schema_arrow.names
        self._fields = {name: header[position] for name, position in matcher.require(header).items()}
        self._read = 0

    def _damaged(self, error: Exception) -> InputError:
        return InputError(f"{self._name} is cut off or damaged ({error}). Copy or export it again.")

    def share_read(self) -> float:
        return float(self._read / max(self._file.metadata.num_rows, 1))

    def __iter__(self) -> Iterator[Row]:
        wanted = list(dict.fromkeys(self._fields.values()))
        try:
            for batch in self._file.iter_batches(4096, columns=wanted, use_threads=False):
                for record in pa.table({name: _readable(batch[name]) for name in wanted}).to_pylist():
                    self._read += 1
                    yield Row(self._read, None, record, {name: record[key] for name, key in self._fields.items()})
        except (pa.ArrowException, OverflowError) as error:
            raise self._damaged(error) from None
