"""A file's posts in order of time, however many there are."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from operator import attrgetter
from typing import Protocol, TypeVar

import msgspec

from tocsin.errors import InputError


class _Timed(Protocol):
    @property
    def time_ms(self) -> int: ...
    @property
    def key(self) -> int: ...


T = TypeVar("T", bound=_Timed)


@contextmanager
def by_time(posts: Iterable[T], kind: type[T]) -> Iterator[Iterator[T]]:
    """In order of time and key. Of repeats, the first wins."""
    encode, decode = msgspec.msgpack.Encoder().encode, msgspec.msgpack.Decoder(kind).decode
    # With no name, SQLite keeps what outgrows its cache in a file that is unlinked from the start.
    with closing(sqlite3.connect("")) as spool:
        try:
            spool.execute("CREATE TABLE posts (time_ms, key, packed)")
            spool.executemany("INSERT INTO posts VALUES (?, ?, ?)", ((p.time_ms, p.key, encode(p)) for p in posts))
            rows = spool.execute("SELECT packed FROM posts ORDER BY time_ms, key, rowid")
            yield (next(repeats) for _, repeats in groupby((decode(packed) for (packed,) in rows), attrgetter("key")))
        except sqlite3.OperationalError as error:
            raise InputError(f"The posts could not be sorted ({error}). Set TMPDIR to a folder with room.") from None
