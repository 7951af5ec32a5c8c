"""Parquet, a few thousand rows at a time."""

from collections.abc import Iterator
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from tocsin.errors import InputError
from tocsin.tables.blocks import Block
from tocsin.tables.columns import Matcher
from tocsin.tables.rows import Row

_BLOCK_ROWS = 1 << 17
_BLOCK_BYTES = 32 << 20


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
        for block in self.blocks(4096):
            try:
                yield from block.rows()
            except (pa.ArrowException, OverflowError) as error:
                raise self._damaged(error) from None

    def blocks(self, rows: int = _BLOCK_ROWS) -> Iterator[Block]:
        wanted, about = list(dict.fromkeys(self._fields.values())), self._file.metadata
        size = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
        rows = min(rows, 1 + _BLOCK_BYTES * about.num_rows // max(size, 1))
        try:
            for batch in self._file.iter_batches(rows, columns=wanted, use_threads=False):
                batch.validate(full=True)  # nothing else checks that its text is UTF-8
                self._read += len(batch)
                yield Block(self._read - len(batch) + 1, batch, self._fields)
        except pa.ArrowException as error:
            raise self._damaged(error) from None
