"""Posts from a file: a plain table, or what a platform or its tools wrote."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tocsin.errors import InputError, RowError
from tocsin.streams import plain, platforms
from tocsin.streams.items import BadPayload, Entry, Item
from tocsin.streams.platforms import Reading, facebook, telegram
from tocsin.streams.platforms.homes import load_homes
from tocsin.streams.rejects import Rejects
from tocsin.tables import STDIN, BadRow, Exports, ReadOptions, Row, Table, open_table
from tocsin.tables.posts import written_time
from tocsin.tables.times import TimeReader

if TYPE_CHECKING:
    from tocsin.streams.pinned import Sifted


def known_exports(options: ReadOptions, timed: bool = True) -> Exports:
    columns_for = partial(facebook.columns_for, plain.columns(timed))
    if options.columns.get("text"):  # whoever names the text's field wants JSON read as a plain table
        return Exports(columns_for)
    return Exports(columns_for, platforms.is_payload, telegram.MESSAGES)


def read_row(row: Row | BadRow, reading: Reading) -> Iterable[Item | BadRow]:
    """One result for each post or event in a row."""
    if isinstance(row, BadRow):
        return (row,)
    if row.payload:
        return (
            BadRow(row.number, row.line, got.raw, RowError(got.reason, got.detail))
            if isinstance(got, BadPayload)
            else got
            for got in platforms.parse(row.payload, reading)
        )
    try:
        return ((facebook.parse_row if facebook.URL in row.values else plain.parse_row)(row, reading.times),)
    except RowError as error:
        return (BadRow(row.number, row.line, row.raw, error),)


class PostFile:
    """Iterate once. Each record read either comes out as one item or goes to `rejects`; a page is many records."""

    def __init__(self, table: Table, reading: Reading, rejects: Rejects) -> None:
        self.name = table.name
        self.records_read = 0
        self.share_read = table.share_read
        self._table = table
        self._reading = reading
        self._rejects = rejects
        self._good = 0

    def __iter__(self) -> Iterator[Item]:
        return self.items(reposts=True)

    def items(self, reposts: bool) -> Iterator[Item]:
        """Without `reposts`, a table's rows that are marked as such are passed over unread."""
        for row in self._table:
            if not reposts and isinstance(row, Row) and plain.is_repost(row):
                self.records_read += 1
                self._good += 1
            else:
                yield from self._items_of(row)
        self._require_any()

    def in_blocks(self) -> Iterator[Sifted | Item]:
        """The same records, but those of a table that have their own coordinates stay in columns, which is faster."""
        from tocsin.streams.pinned import Sifted, sift  # pyarrow is slow to import

        for part in self._table.in_blocks():
            if isinstance(part, Row | BadRow):
                yield from self._items_of(part)
                continue
            pinned, others = sift(part, self._reading.times)
            self.records_read += len(pinned)
            self._good += len(pinned)
            yield Sifted(pinned, [item for row in others for item in self._items_of(row)])
        self._require_any()

    def _items_of(self, row: Row | BadRow) -> Iterator[Item]:
        try:
            for result in read_row(row, self._reading):
                self.records_read += 1
                if isinstance(result, BadRow):
                    self._rejects.add(self._table.name, result)
                else:
                    self._good += 1
                    yield result
        except InputError as error:
            raise InputError(f"{row.where(self._table.name)}: {error}") from None

    def _require_any(self) -> None:
        if self.records_read and not self._good:
            raise InputError(f"No row of {self._table.name} could be used. The reasons are above.")

    def entries(self) -> Iterator[Entry]:
        return (item for item in self if isinstance(item, Entry))


@contextmanager
def open_posts(path: Path, options: ReadOptions, rejects: Rejects, timed: bool = True) -> Iterator[PostFile]:
    """Open a file and check its columns. Unless `timed`, its times are neither needed nor read."""
    opened = partial(open_table, path, plain.columns(timed), options, exports=known_exports(options, timed))

    def every_time() -> Iterator[object]:
        if path != STDIN and path.is_file():
            with opened() as again:
                yield from (written_time(row) for row in again if isinstance(row, Row))

    reading = Reading(TimeReader(options.date_order, every_time) if timed else None, load_homes())
    with opened() as table:
        yield PostFile(table, reading, rejects)
