"""Undoing spellings that a reader sees through and a tokenizer does not."""

import re
from functools import cache, lru_cache
from itertools import product

_LATIN, _CYRILLIC = "aceikopxyABCEHIKMOPTXY", "асеікорхуАВСЕНІКМОРТХУ"
_GREEK, _GREEK_AS_LATIN = "αικνορυΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "aikvopuABEZHIKMNOPTYX"
_TO_LATIN = str.maketrans(_CYRILLIC + _GREEK + "јѕЈЅ", _LATIN + _GREEK_AS_LATIN + "jsJS")
_TO_CYRILLIC = str.maketrans(_LATIN + "οΟρΡ", _CYRILLIC + "оОрР")
_DIGITS_AS_LATIN, _DIGITS_AS_CYRILLIC = str.maketrans("01", "oi"), str.maketrans("03", "оз")
_IN_LATIN, _IN_CYRILLIC = re.compile("[A-Za-zÀ-ɏ]"), re.compile("[Ѐ-ӿ]")

# Two alphabets side by side, a digit among small letters, or a letter three times. Capitals get four, for СССР.
_MIXED = r"[A-Za-z][Ͱ-ӿ]|[Ͱ-ӿ][A-Za-z]|[Ͱ-Ͽ][Ѐ-ӿ]|[Ѐ-ӿ][Ͱ-Ͽ]|[a-z][01][a-z]|[а-я][03][а-я]"
_RUN = re.compile(r"([a-zа-яієїء-ي])\1\1+|([A-ZА-ЯІЄЇ])\2\2\2+")
# Words do have a letter three times, as Romanian "copiii" does, but not four, nor three Arabic long vowels.
_SURELY_A_RUN = re.compile(r"([^\W\d])\1\1\1+|([اوي])\2\2")
_SUSPECT = re.compile(rf"{_MIXED}|{_RUN.pattern}")
# Looser, and three times as fast, because each starts with one set of characters.
_HINTS = tuple(map(re.compile, (r"(.)\1\1", r"[Ͱ-ӿ](?:[A-Za-z]|(?<=[A-Za-z].))", r"[013Ͱ-Ͽ](?:(?<![013])|[a-zа-я])")))
_WORD = re.compile(r"\w+")
_MOST_RUNS = 4
_LONGEST_WORD = 200


def _in_one_alphabet(word: str) -> str:
    """In whichever can spell all of it, the commoner one first."""
    ways = sorted(((_IN_LATIN, _TO_LATIN), (_IN_CYRILLIC, _TO_CYRILLIC)), key=lambda way: -len(way[0].findall(word)))
    for alphabet, table in ways:
        if alphabet.search(word) and not alphabet.sub("", spelt := word.translate(table)):
            return spelt
    return word


@cache
def _frequencies(language: str) -> dict[str, float]:
    import wordfreq  # slow, and most batches have no such word

    return wordfreq.get_frequency_dict(language, "small")


def _commonest(word: str) -> str | None:
    """The English, Russian or Ukrainian word that it stands for, with each run as one letter or two: "killll"."""
    if not (word.isascii() or _IN_CYRILLIC.search(word)):
        return None
    word = word.translate(_DIGITS_AS_LATIN if word.isascii() else _DIGITS_AS_CYRILLIC)
    if len(letters := [run[0][0] for run in _RUN.finditer(word)]) > _MOST_RUNS:
        return None
    template, lengths = _RUN.sub("{}", word), product((1, 2), repeat=len(letters))
    frequency, spelling = max(
        (_frequencies(language).get(spelling.lower(), 0), spelling)
        for spelling in (template.format(*map(str.__mul__, letters, each)) for each in lengths)
        for language in (["en"] if word.isascii() else ["ru", "uk"])
    )
    return spelling if frequency else None


@lru_cache(maxsize=4096)
def _plain(word: str) -> str:
    if not _SUSPECT.search(word := _in_one_alphabet(word)):
        return word
    return _commonest(word) or _SURELY_A_RUN.sub(r"\1\2", word)


def undisguised(text: str) -> str:
    if not any(hint.search(text) for hint in _HINTS) or not _SUSPECT.search(text):
        return text
    return _WORD.sub(lambda w: _plain(w[0]) if len(w[0]) <= _LONGEST_WORD and _SUSPECT.search(w[0]) else w[0], text)
