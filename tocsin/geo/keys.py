"""Folded spellings as 64-bit keys, and tables that look up many keys at once.

A key is a polynomial in the letters, so that of any stretch of a text, or of two words joined, takes no second reading.
"""

from collections.abc import Sequence
from functools import cache
from typing import Self

import numpy as np

from tocsin.geo.columns import Array, rows_where

_BASE = 0x9E3779B97F4A7C15
_AT_ONCE = 50_000


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


@cache
def _powers(bits: int) -> tuple[Array, Array]:
    """Of the base and of its inverse. Like all arithmetic on keys, they wrap around."""
    rising, falling = (np.full(1 << bits, base, np.uint64).cumprod() for base in (_BASE, pow(_BASE, -1, 1 << 64)))
    return rising, falling * np.uint64(_BASE)


class Letters:
    """A folded text."""

    def __init__(self, codes: Array) -> None:
        self.codes = codes
        rising, self._falling = _powers(len(codes).bit_length())
        self._sums = np.zeros(len(codes) + 1, np.uint64)
        np.cumsum(codes * rising[: len(codes)], out=self._sums[1:])

    def keys(self, starts: Array, stops: Array) -> Array:
        return np.asarray((self._sums.take(stops) - self._sums.take(starts)) * self._falling.take(starts))

    def spell(self, starts: Array, stops: Array) -> list[str]:
        text = str(self.codes.data, "utf-32-le")
        return [text[start:stop] for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)]


def keys_of(spellings: Sequence[str]) -> Array:
    if len(spellings) > _AT_ONCE:
        return np.concatenate([keys_of(spellings[at : at + _AT_ONCE]) for at in range(0, len(spellings), _AT_ONCE)])
    edges = np.cumsum([0, *map(len, spellings)])
    return Letters(code_points("".join(spellings))).keys(edges[:-1], edges[1:])


def key_of(spelling: str) -> np.uint64:
    return np.uint64(keys_of([spelling])[0])


def joined(first: Array, letters: Array, second: Array) -> Array:
    """The key of one spelling, of so many letters, followed by another."""
    return np.asarray(first + second * np.uint64(_BASE) ** letters.astype(np.uint64))


class KeyTable:
    """Columns by key. A key that is not in the table has zero in each."""

    def __init__(self, arrays: dict[str, Array]) -> None:
        self.columns = arrays
        self._keys, self._buckets = arrays["keys"], arrays["buckets"]
        self._shift = np.uint64(65 - len(self._buckets).bit_length())

    @classmethod
    def of(cls, keys: Array, **columns: Array) -> Self:
        order = keys.argsort()
        arrays = {name: np.append(column[order], column.dtype.type(0)) for name, column in columns.items()}
        arrays["keys"] = np.append(keys[order], ~np.uint64(0))
        bits = max(len(keys).bit_length(), 14)
        buckets = np.arange(1 << bits, dtype=np.uint64) << np.uint64(64 - bits)
        return cls(arrays | {"buckets": arrays["keys"].searchsorted(buckets).astype(np.int32)})

    def rows(self, keys: Array) -> Array:
        """Each search starts at the first key with the same leading bits, and seldom needs a second step."""
        rows = self._buckets.take((keys >> self._shift).view(np.int64)).astype(np.int64)
        met = self._keys.take(rows)
        early = rows_where(met < keys)
        while len(early):
            rows[early] = onward = rows[early] + 1
            met[early] = further = self._keys.take(onward)
            early = early[further < keys[early]]
        return np.where(met == keys, rows, len(self._keys) - 1)

    def get(self, column: str, keys: Array) -> Array:
        return self.columns[column].take(self.rows(keys))
