"""Finding towns by pronunciation: the same consonants, and nearly the same vowels between them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from tocsin.geo.columns import Array, rows_where
from tocsin.geo.keys import KeyTable, Letters, code_points
from tocsin.geo.shelf import load_arrays, save_arrays

FEWEST_CONSONANTS = 3
_VOWELS = code_points("aiu")[:, None]


class Sounds(NamedTuple):
    """Pronunciations, one to a column."""

    key: Array
    """Of the consonants alone."""
    consonants: Array
    vowels: Array
    """A row each for a, i and u, in which bit N is set if that vowel follows N consonants."""

    @classmethod
    def of(cls, spoken: Sequence[str]) -> Self:
        codes = code_points("\n".join(["", *spoken, ""]))
        is_vowel = codes == _VOWELS
        solid = ~is_vowel.any(axis=0)
        passed, breaks = solid.cumsum(), rows_where(codes == ord("\n"))
        starts, stops = passed[breaks[:-1]], passed[breaks[1:]] - 1
        places = passed[:-1] - starts.repeat(np.diff(breaks))
        bits = (np.uint64(1) << places.view(np.uint64)) * is_vowel[:, :-1]
        vowels = np.bitwise_or.reduceat(bits, breaks[:-1], axis=1)
        return cls(Letters(codes.compress(solid)).keys(starts, stops), stops - starts, vowels)


def _slips(heard: Array, known: Array, abjad: Array) -> Array:
    """Each place where the vowels disagree counts once, or twice if one is u: spellings often swap a and i."""
    said, listed, shared = (np.bitwise_or.reduce(vowels) for vowels in (heard, known, heard & known))
    # Arabic script leaves out the short vowels, so only those that it has count.
    differ = (said | listed * ~abjad) & ~shared
    return np.asarray(np.bitwise_count(differ) + np.bitwise_count(differ & (heard[2] | known[2])))


class Soundalikes:
    def __init__(self, folder: Path) -> None:
        self._table = KeyTable(load_arrays(folder))

    def towns(self, heard: Sounds, abjad: Array) -> tuple[Array, Array]:
        """For each town that sounds like one of these: which one, and the town's row. A pair may come twice."""
        which, at = self._table.ranges(heard.key)
        known = self._table.columns
        slips = _slips(heard.vowels[:, which], known["vowels"][:, at], abjad[which])
        alike = rows_where(slips <= heard.consonants[which] - FEWEST_CONSONANTS)
        return which[alike], known["towns"][at[alike]]

    @staticmethod
    def write(folder: Path, spoken: Sequence[str], towns: Sequence[int]) -> None:
        sounds = Sounds.of(spoken)
        table, order = KeyTable.of_ranges(*np.unique(sounds.key, return_counts=True)), sounds.key.argsort(kind="stable")
        save_arrays(folder, table.columns | {"vowels": sounds.vowels[:, order], "towns": np.array(towns, int)[order]})
