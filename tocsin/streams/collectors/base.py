"""What every live source promises to the code that runs it."""

import threading
from collections.abc import Iterable, Iterator
from typing import Protocol, Self

from msgspec import Struct

from tocsin.streams.items import BadPayload, Item

__all__ = ["MAX_CHUNK_ITEMS", "BadPayload", "Chunk", "Collector"]

MAX_CHUNK_ITEMS = 1000


class Chunk(Struct, frozen=True):
    """What arrived together. An empty chunk says that the connection is alive."""

    items: list[Item]
    bad: list[BadPayload]
    cursor: str | None
    """Where to resume after this chunk. None if the source cannot resume, or has given no position yet."""

    @classmethod
    def of(cls, results: Iterable[Item | BadPayload], cursor: str | None) -> Self:
        chunk = cls([], [], cursor)
        for result in results:
            if isinstance(result, BadPayload):
                chunk.bad.append(result)
            else:
                chunk.items.append(result)
        return chunk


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
