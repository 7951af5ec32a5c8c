"""Folded spellings as 64-bit keys, and tables that look up many keys at once.

A key is a polynomial in the letters, so that of any stretch of a text, or of two words joined, takes no second reading.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np

from tocsin.geo.columns import Array, rows_where, spread

_BASE = 0x9E3779B97F4A7C15
_AT_ONCE = 50_000
_LAST_KEY = ~np.uint64(0)


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def _tabulate_powers(count: int) -> Array:
    """A row for the base and one for its inverse, from the 0th. Like all arithmetic on keys, they wrap around."""
    powers = np.array([[_BASE], [pow(_BASE, -1, 1 << 64)]], np.uint64).repeat(count, axis=1)
    powers[:, 0] = 1
    return np.asarray(powers.cumprod(axis=1, out=powers))


_USUAL_POWERS = _tabulate_powers(1 << 19)


def _powers(highest: int) -> Array:
    """The table that is kept serves a part of a batch. A longer text gets one of its own."""
    return _USUAL_POWERS if highest < _USUAL_POWERS.shape[1] else _tabulate_powers(highest + 1)


class Letters:
    """A folded text."""

    def __init__(self, codes: Array) -> None:
        self.codes = codes
        rising, self._falling = _powers(len(codes))
        self._sums = sums = np.empty(len(codes) + 1, np.uint64)
        sums[0], sums[1:] = 0, codes
        sums *= rising[: len(sums)]
        sums.cumsum(out=sums)

    def keys(self, starts: Array, stops: Array) -> Array:
        """The difference of two running sums, with the powers shifted back as if the stretch began the text."""
        return np.asarray((self._sums.take(stops) - self._sums.take(starts)) * self._falling.take(starts))

    def spell(self, starts: Array, stops: Array, ends_line: Array | bool) -> list[str]:
        """Lines of these stretches, with a space between those on one line."""
        sizes = stops - starts + 1
        codes = self.codes.take(spread(starts, sizes)[1])
        codes[sizes.cumsum() - 1] = np.where(ends_line, ord("\n"), ord(" "))
        return str(codes.data, "utf-32-le").split("\n")[:-1]


def keys_of(spellings: Sequence[str]) -> Array:
    if len(spellings) > _AT_ONCE:
        return np.concatenate([keys_of(spellings[at : at + _AT_ONCE]) for at in range(0, len(spellings), _AT_ONCE)])
    edges = np.cumsum([0, *map(len, spellings)])
    return Letters(code_points("".join(spellings))).keys(edges[:-1], edges[1:])


def key_of(spelling: str) -> np.uint64:
    return np.uint64(keys_of([spelling])[0])


def joined(first: Array, letters: Array, second: Array) -> Array:
    """The key of one spelling, of so many letters, followed by another."""
    rising = _powers(letters.max(initial=0))[0]
    return np.asarray(first + second * rising.take(letters))


class KeyTable:
    """Columns by key. A key that is not in the table has row 0, which is zero in each column.

    The keys are in order, and a bucket holds the row of the first with some leading bits, or 0 if there is none. The
    greatest possible key stands before and after them, so a search stops by itself at either end.
    """

    def __init__(self, arrays: dict[str, Array]) -> None:
        self.columns = arrays
        self._keys, self._buckets = arrays["keys"], arrays["buckets"]
        self._shift = np.uint64(65 - len(self._buckets).bit_length())

    @classmethod
    def of(cls, keys: Array, **columns: Array) -> Self:
        order = keys.argsort()
        keys, bits = keys[order], max(len(keys).bit_length(), 14)
        leading = (keys >> np.uint64(64 - bits)).astype(int)
        buckets = np.zeros(1 << bits, np.int32)
        buckets[leading] = leading.searchsorted(leading) + 1
        arrays = {name: np.pad(column[order], 1) for name, column in columns.items()}
        return cls(arrays | {"keys": np.concatenate(([_LAST_KEY], keys, [_LAST_KEY])), "buckets": buckets})

    @classmethod
    def of_ranges(cls, keys: Array, counts: Array, **columns: Array) -> Self:
        """Each key also owns the next so many rows of some other array."""
        return cls.of(keys, first=(counts.cumsum() - counts).astype(np.int32), count=counts.astype(np.int32), **columns)

    def rows(self, keys: Array) -> Array:
        rows = self._buckets.take((keys >> self._shift).view(np.int64)).astype(np.int64)
        met = self._keys.take(rows)
        early = rows_where(met < keys)
        while len(early):
            rows[early] = onward = rows[early] + 1
            met[early] = further = self._keys.take(onward)
            early = early.compress(further < keys[early])
        rows *= met == keys
        return rows

    def get(self, column: str, keys: Array) -> Array:
        return self.columns[column].take(self.rows(keys))

    def ranges(self, keys: Array) -> tuple[Array, Array]:
        """Each row that these keys own, after the position of its key."""
        rows = self.rows(keys)
        return spread(self.columns["first"].take(rows), self.columns["count"].take(rows))
