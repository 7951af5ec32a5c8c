"""The bounded buffer between the thread that holds a connection and the one that takes chunks."""

import threading
import time
from collections import deque

from tocsin.streams.collectors.base import MAX_CHUNK_ITEMS, Chunk
from tocsin.streams.items import Entry

_GATHER_S = 0.05
_CAPACITY_CHARS = 32_000_000
_OVERHEAD_CHARS = 600


class Closed(BaseException):
    """Nobody takes chunks any more. It is no `Exception`, so that it passes through a library's handlers."""


def _weight(chunk: Chunk) -> int:
    texts = sum(len(item.text) for item in chunk.items if isinstance(item, Entry))
    return texts + sum(len(bad.raw) for bad in chunk.bad) + _OVERHEAD_CHARS * max(_size(chunk), 1)


def _size(chunk: Chunk) -> int:
    return len(chunk.items) + len(chunk.bad)


class Inbox:
    """When it is full, the connection is no longer read, and the service holds back or hangs up."""

    def __init__(self) -> None:
        self.closed = threading.Event()
        self._changed = threading.Condition()
        self._waiting: deque[tuple[Chunk, int]] = deque()
        self._weight = 0
        self._size = 0
        self._first_at = 0.0
        self._in_hand = False
        self._error: Exception | None = None

    def put(self, chunk: Chunk) -> None:
        weight = _weight(chunk)
        with self._changed:
            self._changed.wait_for(lambda: self.closed.is_set() or self._weight < _CAPACITY_CHARS)
            if self.closed.is_set():
                raise Closed
            if first := not self._waiting:
                self._first_at = time.monotonic()
            self._waiting.append((chunk, weight))
            self._weight += weight
            self._size += _size(chunk)
            if first or self._size >= MAX_CHUNK_ITEMS:
                self._changed.notify_all()

    def await_durable(self) -> None:
        """Block until all that was put has been taken, and the taker has come back for more."""
        with self._changed:
            self._changed.wait_for(lambda: self.closed.is_set() or not (self._waiting or self._in_hand))
            if self.closed.is_set():
                raise Closed

    def fail(self, error: Exception) -> None:
        with self._changed:
            self._error = error
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self.closed.set()
            self._changed.notify_all()

    def take(self, timeout_s: float) -> Chunk | None:
        """All that has arrived, up to a chunk's limit. A failure is raised after what came before it."""
        with self._changed:
            self._in_hand = False
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._waiting or self._error, timeout_s)
            if not self._waiting:
                if self._error:
                    raise self._error
                return None
            self._changed.wait_for(lambda: self._size >= MAX_CHUNK_ITEMS, self._first_at + _GATHER_S - time.monotonic())
            parts: list[Chunk] = []
            size = 0
            while self._waiting and (not parts or size + _size(self._waiting[0][0]) <= MAX_CHUNK_ITEMS):
                part, weight = self._waiting.popleft()
                parts.append(part)
                size += _size(part)
                self._weight -= weight
            self._size -= size
            self._in_hand = True
            self._changed.notify_all()
        items, bad = [item for part in parts for item in part.items], [bad for part in parts for bad in part.bad]
        return Chunk(items, bad, parts[-1].cursor)
