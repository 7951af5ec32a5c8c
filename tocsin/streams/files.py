"""Posts from a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tocsin.errors import InputError, RowError
from tocsin.streams import plain
from tocsin.streams.items import Entry, Item
from tocsin.streams.rejects import Rejects
from tocsin.tables import STDIN, BadRow, ReadOptions, Row, Table, open_table
from tocsin.tables.times import TimeReader


class PostFile:
    """Iterate once. Each record read either comes out as one item or goes to `rejects`."""

    def __init__(self, table: Table, times: TimeReader | None, rejects: Rejects) -> None:
        self.records_read = 0
        self.share_read = table.share_read
        self._table = table
        self._times = times
        self._rejects = rejects

    def __iter__(self) -> Iterator[Item]:
        good = 0
        for row in self._table:
            self.records_read += 1
            if isinstance(row, Row):
                try:
                    entry = plain.parse_row(row, self._times)
                except RowError as error:
                    row = BadRow(row.number, row.line, row.raw, error)
                except InputError as error:
                    raise InputError(f"{row.where(self._table.name)}: {error}") from None
                else:
                    good += 1
                    yield entry
                    continue
            self._rejects.add(self._table.name, row)
        if self.records_read and not good:
            raise InputError(f"No row of {self._table.name} could be used. The reasons are above.")

    def entries(self) -> Iterator[Entry]:
        return (item for item in self if isinstance(item, Entry))


@contextmanager
def open_posts(path: Path, options: ReadOptions, rejects: Rejects, timed: bool = True) -> Iterator[PostFile]:
    """Open a file and check its columns. Unless `timed`, its times are neither needed nor read."""
    columns = plain.columns(timed)

    def every_time() -> Iterator[object]:
        if path != STDIN and path.is_file():
            with open_table(path, columns, options) as again:
                yield from (plain.written_time(row) for row in again if isinstance(row, Row))

    with open_table(path, columns, options) as table:
        yield PostFile(table, TimeReader(options.date_order, every_time) if timed else None, rejects)
