"""A file's posts in order of time, however many there are."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

import msgspec

from tocsin.errors import InputError
from tocsin.records import Post

_ENCODE = msgspec.msgpack.Encoder().encode
_DECODE = msgspec.msgpack.Decoder(tuple[str, Post]).decode


@contextmanager
def by_time(posts: Iterable[tuple[str, Post]]) -> Iterator[Iterator[tuple[str, Post]]]:
    """Each post once, with its label, in order of time and key."""
    # With no name, SQLite keeps what outgrows its cache in a file that is unlinked from the start.
    with closing(sqlite3.connect("")) as spool:
        try:
            spool.execute("CREATE TABLE posts (time_ms INTEGER, key INTEGER UNIQUE, packed BLOB)")
            rows = ((post.time_ms, post.key, _ENCODE((label, post))) for label, post in posts)
            spool.executemany("INSERT OR IGNORE INTO posts VALUES (?, ?, ?)", rows)
            yield (_DECODE(packed) for (packed,) in spool.execute("SELECT packed FROM posts ORDER BY time_ms, key"))
        except sqlite3.OperationalError as error:
            raise InputError(f"The posts could not be sorted ({error}). Set TMPDIR to a folder with room.") from None
