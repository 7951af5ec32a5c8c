"""One spelling for the many ways in which a name is written."""

import re
import unicodedata
from typing import Any

from tocsin.geo.columns import Array
from tocsin.geo.memo import Memo

# Letters, with the combining marks that `\w` leaves out: accents, Hebrew and Arabic vowels, Indic and Thai signs.
_RUN = r"(?:[^\W\d_]++|[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0670\u0900-\u0963\u0970-\u0dff\u0e31-\u0e4e])+"
_APOSTROPHES = "'’‘`ʼʻʿʾ´"
FLAG = re.compile("[\U0001f1e6-\U0001f1ff]{2}")
WORD = re.compile(rf"{FLAG.pattern}|{_RUN}(?:[{_APOSTROPHES}]{_RUN})*")
# Thai, Lao, Burmese, Khmer, kana and Han have no spaces, and Korean attaches its particles.
UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")

_SAME_LETTERS = {
    "a": "æ", "d": "đð", "e": "ə", "h": "ħ", "i": "ı", "l": "ł", "o": "øœ",
    # Russian and Ukrainian spellings meet, so that a name listed in one is found in the other.
    "и": "ыі", "е": "эє", "г": "ґ",
    "ا": "ٱ", "ه": "ةہەھۃ", "ي": "ىیے", "ك": "ک",
    "": _APOSTROPHES + "ъـ\u200c",
}  # fmt: skip
_REPLACED = {old: new for new, letters in _SAME_LETTERS.items() for old in letters}
# Before a consonant it only tells Ukrainian from Russian. Elsewhere it tells Ставрополье from Ставрополе.
_SILENT_SOFT_SIGNS = [re.compile(f"{sign}(?=(?i:[а-джзк-щґ]))") for sign in "ьЬ"]
_MARK = re.compile(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670]")


def _fold_letter(code: int) -> str | int:
    letter = chr(code)
    if letter in _REPLACED:
        return _REPLACED[letter]
    parts = _MARK.sub("", unicodedata.normalize("NFKD", letter)).casefold()
    folded = unicodedata.normalize("NFC", "".join(_REPLACED.get(part, part) for part in parts))
    return ord(folded) if len(folded) == 1 else folded


_LETTERS = Memo(_fold_letter, 100_000)


def drop_soft_signs(text: str) -> str:
    for sign in _SILENT_SOFT_SIGNS:
        text = sign.sub("", text)
    return text


def fold(word: str) -> str:
    """Lower case, with no accents, vowel marks, apostrophes or letter variants."""
    if word.isascii() and word.isalpha():
        return word.lower()
    folded = word.translate(_LETTERS)
    return drop_soft_signs(folded) if "ь" in folded else folded


def fold_name(name: str) -> list[str]:
    return [word for word in map(fold, WORD.findall(name)) if word]


def flag(country: str) -> str:
    """The emoji for an ISO code, which counts as one more name of the country."""
    return "".join(chr(ord(letter) - ord("A") + 0x1F1E6) for letter in country)


def is_cyrillic(words: str | Array) -> Any:
    """Of one word, or of each in an array."""
    return (words >= "\u0400") & (words < "\u0530")


def is_abjad(words: str | Array) -> Any:
    """Written in Hebrew or Arabic letters."""
    return (words >= "\u0590") & (words < "\u0780")
