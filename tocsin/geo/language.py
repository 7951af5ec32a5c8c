"""The languages that have a word list, and the scripts that they are written in."""

import numpy as np

from tocsin.geo.columns import Array
from tocsin.geo.keys import code_points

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
_LIKELIEST_OF = _WRITTEN_IN[_SCRIPT_OF, EN].astype(np.uint8)


def script_of(initials: Array) -> Array:
    """The script of words with these first letters, as its likeliest language."""
    return np.asarray(_LIKELIEST_OF.take(initials, mode="clip"))


def language_of(initials: Array, guessed: Array) -> Array:
    """The language of words with these first letters, which may be in another script than their post."""
    return np.asarray(_WRITTEN_IN[_SCRIPT_OF.take(initials, mode="clip"), guessed])
