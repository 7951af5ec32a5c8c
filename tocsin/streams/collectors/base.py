"""What every live source promises to the code that runs it."""

import threading
from collections.abc import Iterator
from typing import Protocol

from msgspec import Struct

from tocsin.streams.items import Item


class BadPayload(Struct, frozen=True, gc=False):
    """Something a source sent that cannot be used."""

    reason: str
    """One of a few fixed phrases."""
    detail: str
    raw: str

    def __repr__(self) -> str:
        return f"BadPayload(reason={self.reason})"


class Chunk(Struct, frozen=True):
    """What arrived together. An empty chunk says that the connection is alive."""

    items: list[Item]
    bad: list[BadPayload]
    cursor: str | None
    """Where to resume after this chunk. None if the source cannot resume, or has given no position yet."""


class Collector(Protocol):
    @property
    def name(self) -> str:
        """Keys the stored cursor, so it holds whatever the cursor is local to, and never a token."""

    @property
    def source(self) -> str: ...

    def read(self, cursor: str | None, stop: threading.Event) -> Iterator[Chunk]:
        """Block, reconnecting as needed, until `stop` is set; then return within two seconds.

        Ask for the next chunk only once the last one is durable: the service may then be told to forget it.
        Raises `TocsinError` only for what retrying cannot fix.
        """
