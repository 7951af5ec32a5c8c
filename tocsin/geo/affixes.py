"""Testing many words at once for a few beginnings or endings."""

import numpy as np

from tocsin.geo.columns import Array
from tocsin.geo.keys import Letters, keys_of
from tocsin.geo.tokens import Tokens


class Affixes:
    """In folded spelling. `begin` and `end` give a row for each affix and a column for each word."""

    def __init__(self, *affixes: str) -> None:
        self.keys = keys_of(affixes)
        self.lengths = np.array(list(map(len, affixes)))
        self._reach = np.arange(self.lengths.max() + 1)[:, None]

    def begin(self, words: Tokens, letters: Letters) -> Array:
        return self._match(letters.keys(words.start, np.minimum(words.start + self._reach, words.stop)))

    def end(self, words: Tokens, letters: Letters) -> Array:
        return self._match(letters.keys(np.maximum(words.stop - self._reach, words.start), words.stop))

    def are(self, keys: Array) -> Array:
        """Whether each word is one of them and no more."""
        return np.asarray((keys == self.keys[:, None]).any(axis=0))

    def _match(self, keys_by_length: Array) -> Array:
        return np.asarray(keys_by_length[self.lengths] == self.keys[:, None])
