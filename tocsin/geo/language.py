"""Guessing a post's language, which decides how common a word is and which countries are near home."""

from collections.abc import Mapping, Sequence

import numpy as np

from tocsin.geo.columns import Array, rows_where
from tocsin.geo.keys import KeyTable, code_points, keys_of
from tocsin.geo.tokens import CASELESS, LOWER, Tokens

MAIN_LANGUAGES = ("en", "ru", "uk", "ar")
# By the first code point of each script. A script's likeliest language comes first.
_SCRIPTS = {
    "\0": ("en", "es", "fr", "pt", "de", "it", "nl", "pl", "tr", "id", "fil", "sv", "ro", "cs", "vi"),
    "\u0370": ("el",),
    "\u0400": ("ru", "uk", "bg"),
    "\u0590": ("he",),
    "\u0600": ("ar", "fa", "ur"),
    "\u0900": ("hi",),
    "\u0980": ("bn",),
    "\u0a00": ("en",),  # No word list: Tamil, Thai, Amharic and others.
    "\u3040": ("ja",),
    "\u3100": ("zh", "ja"),
    "\uac00": ("ko",),
}
LANGUAGES = tuple({language: None for languages in _SCRIPTS.values() for language in languages})
"""In arrays, a language is its position here."""
EN, RU, UK, BG, AR, FA, UR, HE, JA, ZH, KO = map(LANGUAGES.index, "en ru uk bg ar fa ur he ja zh ko".split())  # noqa: SIM905
_LAST_SCRIPT = ord(max(_SCRIPTS))
_SCRIPT_OF = (code_points("".join(_SCRIPTS)).searchsorted(np.arange(_LAST_SCRIPT + 1), "right") - 1).astype(np.uint8)
_WRITTEN_IN = np.array(
    [[LANGUAGES.index(guess if guess in some else some[0]) for guess in LANGUAGES] for some in _SCRIPTS.values()]
)
_LIKELIEST = np.array((EN, RU, AR, JA))
_UKRAINIAN = code_points("іїєґ")


def language_of(initials: Array, guessed: Array | int = EN) -> Array:
    """The language of words with these first letters, which may be in another script than their post."""
    return np.asarray(_WRITTEN_IN[_SCRIPT_OF.take(initials, mode="clip"), guessed])


def _tally(texts: Array, choices: Array, weights: Array, size: int) -> Array:
    """A row for each text, with a column for each language and one to spare."""
    width = len(LANGUAGES) + 1
    return np.bincount(texts * width + choices, weights, size * width).reshape(size, width).astype(float, copy=False)


class Guesser:
    def __init__(self, markers: Mapping[str, str], codes: Mapping[str, str]) -> None:
        votes = np.array([LANGUAGES.index(language) + 1 for language in markers.values()])
        self._markers = KeyTable.of(keys_of(list(markers)), vote=votes)
        self._codes = {name: LANGUAGES.index(code) for name, code in codes.items()}

    def guess(self, tokens: Tokens, keys: Array, scripts: Array, written: Array, stated: Sequence[str | None]) -> Array:
        """Frequent words vote among the languages. The source's label is often wrong: it has one vote.

        `scripts` has the likeliest language of each token's script.
        """
        size = len(stated)
        codes = {label: self._codes.get((label or "").lower(), -1) for label in set(stated)}
        label = np.array([codes[label] for label in stated])
        words = rows_where(tokens.shape >= CASELESS)
        letters = _tally(tokens.text[words], scripts[words], (tokens.stop - tokens.start)[words], size)[:, _LIKELIEST]
        # Posts in other scripts are full of Latin brands and hashtags.
        likeliest = _LIKELIEST[(letters * (0.25, 1, 1, 3)).argmax(axis=1)]

        voters = rows_where((scripts != RU) & ((tokens.shape == LOWER) | (tokens.shape == CASELESS)))
        votes = _tally(tokens.text[voters], self._markers.get("vote", keys[voters]), np.ones(len(voters)), size)
        votes[np.arange(size), label + 1] += 1
        votes[np.arange(size), likeliest + 1] += 0.5
        guessed = votes[:, 1:].argmax(axis=1)

        cyrillic = np.where((label == UK) | (label == BG), label, RU)
        ukrainian = rows_where(np.logical_or.reduce([written == letter for letter in _UKRAINIAN]))
        cyrillic[tokens.text[tokens.start.searchsorted(ukrainian, "right") - 1]] = UK
        return np.where(likeliest == RU, cyrillic, guessed)
