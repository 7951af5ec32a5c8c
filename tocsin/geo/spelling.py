"""One spelling for the many ways in which a name is written."""

import re
import unicodedata

# Letters of a word, with the combining marks that `\w` leaves out: accents, Hebrew and Arabic vowels, Indic signs.
LETTER = r"(?:[^\W\d_]|[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0670\u0900-\u0963\u0970-\u0dff\u0e31-\u0e4e])"
APOSTROPHES = "'’‘`ʼʻʿʾ´"
_FLAG = "[\U0001f1e6-\U0001f1ff]{2}"
WORD = re.compile(rf"{_FLAG}|{LETTER}+(?:[{APOSTROPHES}]{LETTER}+)*")
# Thai, Lao, Burmese, Khmer, kana and Han have no spaces, and Korean attaches its particles.
UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")

_SAME_LETTERS = {
    "a": "æ", "d": "đð", "e": "ə", "h": "ħ", "i": "ı", "l": "ł", "o": "øœ",
    # Russian and Ukrainian spellings meet, so that a name listed in one is found in the other.
    "и": "ыі", "е": "эє", "г": "ґ",
    "ا": "ٱ", "ه": "ةہەھۃ", "ي": "ىیے", "ك": "ک",
    "": APOSTROPHES + "ъـ\u200c",
}  # fmt: skip
_DROPPED_MARKS = (range(0x300, 0x370), range(0x591, 0x5C8), range(0x64B, 0x660), range(0x670, 0x671))
_TABLE = {code: code for code in range(0x700)}
_TABLE.update({code: None for marks in _DROPPED_MARKS for code in marks})  # type: ignore[misc]
_TABLE.update({ord(old): new for new, letters in _SAME_LETTERS.items() for old in letters})  # type: ignore[misc]


def fold(word: str) -> str:
    """Lower case, with no accents, vowel marks, apostrophes or letter variants."""
    if word.isascii() and word.isalpha():
        return word.lower()
    folded = unicodedata.normalize("NFKD", word.casefold().translate(_TABLE)).translate(_TABLE)
    # A final soft sign decides how a name declines; the others only tell Ukrainian from Russian.
    return folded[:-1].replace("ь", "") + folded[-1] if "ь" in folded else folded


def fold_name(name: str) -> list[str]:
    return [word for word in map(fold, WORD.findall(name)) if word]


def is_cyrillic(key: str) -> bool:
    return "\u0400" <= key < "\u0530"


def is_abjad(key: str) -> bool:
    """Written in Hebrew or Arabic letters."""
    return "\u0590" <= key < "\u0780"


def detach(key: str) -> list[tuple[str, str]]:
    """The ways to read an Arabic or Hebrew word as attached particles and a rest: بحلب is ب and حلب."""
    readings = []
    if key[0] in "وו" and len(key) > 3:
        key = key[1:]
        readings.append(("و", key))
    if key[0] in "بلבלמ" and len(key) > 3:
        readings.append((key[0], key[1:]))
        if key.startswith("لل"):
            readings += [("ل", "ا" + key[1:]), ("ل", "ال" + key[1:])]
    return readings
