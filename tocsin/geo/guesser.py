"""Guessing a post's language, which decides how common a word is and which countries are near home."""

from collections.abc import Mapping, Sequence

import numpy as np

from tocsin.geo.columns import Array, rows_where
from tocsin.geo.keys import KeyTable, code_points, keys_of
from tocsin.geo.language import AR, BG, EN, JA, LANGUAGES, RU, UK
from tocsin.geo.tokens import CASELESS, LOWER, Tokens

_LIKELIEST = np.array((EN, RU, AR, JA))
# Posts in other scripts are full of Latin brands and hashtags. A script that is not one of these counts for nothing.
_LETTER_WEIGHTS = np.array((0.25, 1, 1, 3, 0))
_COLUMN_OF = np.array([[*_LIKELIEST, language].index(language) for language in range(len(LANGUAGES))])
_UKRAINIAN = code_points("іїєґ")


def _tally(texts: Array, choices: Array, weights: Array | None, size: int, width: int) -> Array:
    """A row for each text, with a column for each choice."""
    return np.bincount(texts * width + choices, weights, size * width).reshape(size, width)


class Guesser:
    def __init__(self, markers: Mapping[str, str], codes: Mapping[str, str]) -> None:
        votes = np.array([LANGUAGES.index(language) + 1 for language in markers.values()], np.uint8)
        self._markers = KeyTable.of(keys_of(list(markers)), vote=votes)
        self._codes = {name: LANGUAGES.index(code) for name, code in codes.items()}

    def guess(self, tokens: Tokens, keys: Array, scripts: Array, written: Array, stated: Sequence[str | None]) -> Array:
        """Frequent words vote among the languages. The source's label is often wrong: it has one vote."""
        size = len(stated)
        codes = {label: self._codes.get((label or "").lower(), -1) for label in set(stated)}
        label = np.fromiter(map(codes.__getitem__, stated), int, size)
        lengths = (tokens.stop - tokens.start) * (tokens.shape >= CASELESS)
        # The marks around the batch belong to no text, and have no letters to count.
        letters = _tally(tokens.text.clip(0, size - 1), _COLUMN_OF.take(scripts), lengths, size, len(_LETTER_WEIGHTS))
        likeliest = _LIKELIEST[(letters * _LETTER_WEIGHTS).argmax(axis=1)]

        voters = rows_where((scripts != RU) & ((tokens.shape == LOWER) | (tokens.shape == CASELESS)))
        vote = self._markers.get("vote", keys.take(voters))
        # Column 0 takes the words and labels that name no language. The script has half a vote, to settle ties.
        halves = _tally(tokens.text.take(voters), vote, None, size, len(LANGUAGES) + 1)
        halves[np.arange(size), label + 1] += 1
        halves *= 2
        halves[np.arange(size), likeliest + 1] += 1
        guessed: Array = halves[:, 1:].argmax(axis=1)
        if RU not in likeliest:
            return guessed

        cyrillic = np.where((label == UK) | (label == BG), label, RU)
        ukrainian = rows_where((written == _UKRAINIAN[:, None]).any(axis=0))
        cyrillic[tokens.text[tokens.start.searchsorted(ukrainian, "right") - 1]] = UK
        return np.where(likeliest == RU, cyrillic, guessed)
