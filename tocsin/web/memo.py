"""Answers that are slow to work out, kept for a while."""

import math
import threading
import time
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Memo(Generic[T]):
    """Callers take turns, so that twenty screens which ask at once cost one answer. A failure is not kept."""

    def __init__(self, keep_s: float = math.inf) -> None:
        self._keep_s = keep_s
        self._kept: dict[Hashable, tuple[float, T]] = {}
        self._turn = threading.Lock()

    def get(self, make: Callable[[], T], key: Hashable = None) -> T:
        with self._turn:
            self._kept = {key: kept for key, kept in self._kept.items() if time.monotonic() < kept[0]}
            if key not in self._kept:
                made = make()
                self._kept[key] = time.monotonic() + self._keep_s, made
            return self._kept[key][1]
