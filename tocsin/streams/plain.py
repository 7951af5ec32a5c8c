"""Posts from a plain table: a row with a time and a text."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from msgspec import Struct

from tocsin.errors import InputError, RowError
from tocsin.records import Clues, Post
from tocsin.streams.hashing import Hasher
from tocsin.streams.rejects import Rejects
from tocsin.tables import STDIN, BadRow, Column, ReadOptions, Row, Table, open_table
from tocsin.tables.times import TimeReader
from tocsin.tables.values import as_identifier, as_optional, as_point, as_text

SOURCE = "table"
MAX_POST_CHARS = 100_000

_TIME = Column(
    "time", ("created_at", "publish_date", "published_at", "posted_at", "tweet_time", "timestamp", "datetime", "date")
)
_COLUMNS = (
    Column("text", ("full_text", "tweet_text", "content", "message", "tweet", "body", "post"), required=True),
    Column("date"),
    Column("id", ("id_str", "post_id", "tweet_id", "status_id", "message_id")),
    Column("author", ("author_id", "user_id", "screen_name", "username", "user", "handle", "account")),
    Column("lat", ("latitude",)),
    Column("lon", ("longitude", "lng", "long")),
    Column("location", ("user_location", "profile_location", "author_location", "user_reported_location")),
    Column("lang", ("language", "tweet_language")),
)
_CLOCK = re.compile(r"\d\d?:\d\d")


class Entry(Struct, frozen=True, gc=False):
    """A row that could be read."""

    number: int
    id: str | None
    time_ms: int
    """0 if the file was opened without times."""
    author: str | None
    text: str
    clues: Clues

    def label(self) -> str:
        """What `locate` and `score` echo."""
        return self.id or str(self.number)

    def post(self, hasher: Hasher) -> Post:
        author = hasher.author(SOURCE, self.author) if self.author else None
        # Not the id alone: two files numbered from 1 must not collide.
        key = hasher("row", self.id, self.time_ms, author, self.text.replace("\r\n", "\n"))
        return Post(key, SOURCE, self.time_ms, author, self.text, self.clues)

    def __repr__(self) -> str:
        return f"Entry(number={self.number})"


def _time(row: Row) -> object:
    """Some tables give the day and the time of day a column each."""
    time, day = row.values.get("time"), row.values.get("date")
    return f"{day} {time}" if day and _CLOCK.match(str(time).strip()) else time


class PostTable:
    """Iterate once for the entries. Bad rows go to `rejects`."""

    def __init__(self, table: Table, times: TimeReader | None, rejects: Rejects) -> None:
        self.table = table
        self.rows_read = 0
        self._times = times
        self._rejects = rejects

    def _entry(self, row: Row) -> Entry:
        value = row.values.get
        if "text" not in row.values:
            raise RowError("no text field")
        if len(text := as_text(value("text"), "text")) > MAX_POST_CHARS:
            raise RowError("too long", f"a post may have {MAX_POST_CHARS:,} characters")
        time_ms = self._times.milliseconds(_time(row)) if self._times else 0
        lat, lon = as_point(value("lat"), value("lon")) or (None, None)
        clues = Clues(
            lat, lon, profile=as_optional(value("location"), "location"), lang=as_optional(value("lang"), "lang")
        )
        return Entry(
            row.number, as_identifier(value("id"), "id"), time_ms, as_identifier(value("author"), "author"), text, clues
        )

    def __iter__(self) -> Iterator[Entry]:
        good = 0
        for row in self.table:
            self.rows_read += 1
            if isinstance(row, Row):
                try:
                    entry = self._entry(row)
                except RowError as error:
                    row = BadRow(row.number, row.line, row.raw, error)
                except InputError as error:
                    raise InputError(f"{row.where(self.table.name)}: {error}") from None
                else:
                    good += 1
                    yield entry
                    continue
            self._rejects.add(self.table.name, row)
        if self.rows_read and not good:
            raise InputError(f"No row of {self.table.name} could be used. The reasons are above.")


@contextmanager
def open_posts(path: Path, options: ReadOptions, rejects: Rejects, timed: bool = True) -> Iterator[PostTable]:
    """Open a file and check its columns. Unless `timed`, its times are neither needed nor read."""
    columns = [replace(_TIME, required=timed), *_COLUMNS]

    def every_time() -> Iterator[object]:
        if path != STDIN and path.is_file():
            with open_table(path, columns, options) as again:
                yield from (_time(row) for row in again if isinstance(row, Row))

    with open_table(path, columns, options) as table:
        yield PostTable(table, TimeReader(options.date_order, every_time) if timed else None, rejects)
