"""A bound on how much of something goes on at once."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from tocsin.web.errors import BusyError


class Slots:
    def __init__(self, count: int, what: str) -> None:
        self._free = threading.BoundedSemaphore(count)
        self._refusal = f"The server takes {count} {what} at a time. Try again in a moment."

    @contextmanager
    def taken(self) -> Iterator[None]:
        """It never waits."""
        if not self._free.acquire(blocking=False):
            raise BusyError(self._refusal)
        try:
            yield
        finally:
            self._free.release()
