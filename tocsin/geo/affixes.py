"""Testing many words at once for a few beginnings or endings."""

import numpy as np

from tocsin.geo.columns import Array, rows_where
from tocsin.geo.keys import Letters, keys_of
from tocsin.geo.tokens import Tokens

_PAST_ARABIC = 0x800


class Affixes:
    """In folded spelling, and in Arabic script or one that Unicode puts before it."""

    def __init__(self, *affixes: str) -> None:
        self.keys = keys_of(affixes)
        self.lengths = np.array(list(map(len, affixes)))
        self._reach = np.arange(self.lengths.max() + 1)[:, None]
        # By code point. The outermost letter alone rules out most words.
        self._first, self._last = (
            np.bincount([ord(affix[edge]) for affix in affixes if affix], minlength=_PAST_ARABIC + 1) > 0
            for edge in (0, -1)
        )

    def beginnings(self, words: Tokens, letters: Letters) -> tuple[Array, Array]:
        """For each affix that a word begins with: which affix, and which word."""
        rows = rows_where(self._first.take(letters.codes[words.start], mode="clip"))
        if not len(rows):
            return rows, rows
        start, stop = words.start[rows], words.stop[rows]
        affix, word = self._match(letters.keys(start, np.minimum(start + self._reach, stop)))
        return affix, rows[word]

    def begin(self, words: Tokens, letters: Letters) -> Array:
        found = np.zeros(len(words.start), bool)
        found[self.beginnings(words, letters)[1]] = True
        return found

    def end(self, words: Tokens, letters: Letters) -> Array:
        found = np.zeros(len(words.start), bool)
        if len(rows := rows_where(self._last.take(letters.codes[words.stop - 1], mode="clip"))):
            start, stop = words.start[rows], words.stop[rows]
            found[rows[self._match(letters.keys(np.maximum(stop - self._reach, start), stop))[1]]] = True
        return found

    def are(self, keys: Array) -> Array:
        """Whether each word is one of them and no more."""
        return np.asarray((keys == self.keys[:, None]).any(axis=0))

    def _match(self, keys_by_length: Array) -> tuple[Array, Array]:
        matches = keys_by_length[self.lengths] == self.keys[:, None]
        return np.divmod(rows_where(matches.ravel()), matches.shape[1])
