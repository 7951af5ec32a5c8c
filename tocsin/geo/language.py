"""Guessing a post's language, which decides how common a word is and which countries are near home."""

import re

from tocsin.geo.lexicon import Languages

MAIN_LANGUAGES = ("en", "ru", "uk", "ar")
# By the first code point of each script, from the last. A script's likeliest language comes first.
_SCRIPTS = {
    "\uac00": ("ko",),
    "\u3040": ("zh", "ja"),
    "\u0a00": ("en",),  # No word list: Tamil, Thai, Amharic and others.
    "\u0980": ("bn",),
    "\u0900": ("hi",),
    "\u0600": ("ar", "fa", "ur"),
    "\u0590": ("he",),
    "\u0400": ("ru", "uk", "bg"),
    "\u0370": ("el",),
    "": ("en", "es", "fr", "pt", "de", "it", "nl", "pl", "tr", "id", "fil", "sv", "ro", "cs", "vi"),
}
LANGUAGES = tuple({language: None for languages in _SCRIPTS.values() for language in languages})
_SCRIPT = re.compile("(?P<ru>[а-яё])|(?P<ar>[ء-ي])|(?P<ja>[\u3041-\u30ff])")
_UKRAINIAN = re.compile("[іїєґ]")


def guess_language(text: str, stated: str | None, known: Languages) -> str:
    """Frequent words vote among the languages of the script. The source's label is often wrong: it has one vote."""
    # A name or two in another script does not change a post's language.
    script = _SCRIPT.search(text) if len(text.encode(errors="ignore")) > 1.15 * len(text) else None
    likeliest = script.lastgroup or "en" if script else "en"
    code = known.codes.get(stated.lower()) if stated else None
    if likeliest == "ru":
        return "uk" if _UKRAINIAN.search(text) else code if code in ("uk", "bg") else "ru"
    votes = [*filter(None, map(known.markers.get, text.split())), *filter(None, [code])]
    return max(dict.fromkeys([likeliest, *votes]), key=votes.count)


def language_of(key: str, guessed: str) -> str:
    """The language of one name, which may be in another script than its post."""
    for first, languages in _SCRIPTS.items():
        if key >= first:
            return guessed if guessed in languages else languages[0]
    raise AssertionError
