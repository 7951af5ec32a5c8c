"""Matching a name by its sound, across scripts and transliterations: Тальбиса, Talbiseh and Tallbīsah."""

import re
from collections.abc import Sequence

_ROMAN = str.maketrans(
    dict(zip("абвгдезиклмнопрстуфхяюь", [*"abugdezikl", *"mnuprstufh", "a", "u", ""], strict=True))
    | {"ж": "j", "ц": "ts", "ч": "sh", "ш": "sh", "щ": "sh"}
    | dict(zip("ابتثجحخدذرزسصضطظغفقكلمنهوي", "abttjhhddrzssdtzgfkklmnhui", strict=True))
    | {"ش": "sh", "ع": "a", "ء": ""}
)
_ARTICLES = frozenset(
    [vowel + rest for vowel in "ae" for rest in (*"ldnrstz", "dh", "nh", "rh", "sh", "th", "zh")]
    + [vowel + rest for vowel in "ае" for rest in (*"лднрстзш", "ль")]
)
_DIGRAPH = re.compile(r"[sc]h|kh|gh|th|dh|dj|zh|ph|(?<=[aeiu])h$")
_DIGRAPHS = {"sh": "x", "ch": "x", "kh": "h", "gh": "g", "th": "t", "dh": "d", "dj": "j", "zh": "j", "ph": "f"}
_ALIKE = str.maketrans("qcpvowye", "kkbfuuii")
_DOUBLED = re.compile(r"(.)(?=\1)")
_SYLLABLE = re.compile("[^aiu]")


def is_article(key: str) -> bool:
    """The Arabic article as a word of its own: al, el, ash, эль."""
    return key in _ARTICLES


def _pronounce_word(word: str) -> str:
    if is_article(word):
        return ""
    word = word.removeprefix("ال") if len(word) > 4 else word
    word = (word[:-1] + "a" if word.endswith("ه") else word).translate(_ROMAN).replace("eh", "ah")
    return _DIGRAPH.sub(lambda match: _DIGRAPHS.get(match[0], ""), word).translate(_ALIKE)


def pronounce(words: Sequence[str]) -> str:
    """Folded words in a small Latin alphabet with three vowels, without their Arabic articles."""
    return _DOUBLED.sub("", "".join(map(_pronounce_word, words)))


def consonants(spoken: str) -> str:
    return spoken.replace("a", "").replace("i", "").replace("u", "")


def begin_alike(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether two names could be spellings of one another, as Kiev and Kyiv, Горловка and Horlivka."""
    first, second = (consonants(pronounce(name)).replace("f", "").replace("g", "h")[:2] for name in (one, other))
    return first == second or {"".join(one)[:1], "".join(other)[:1]} == {"в", "v"}


def sounds_like(spoken: str, name: str, short_vowels: bool) -> bool:
    """Whether two pronunciations with the same consonants also agree in their vowels.

    Transliterations differ in a vowel or so. Arabic script leaves out the short ones, so only those it has count.
    """
    slips = 0.0
    for heard, known in zip(_SYLLABLE.split(spoken), _SYLLABLE.split(name), strict=True):
        if heard and known:
            slips += 0 if set(heard) & set(known) else 0.5 if {heard, known} == {"a", "i"} else 1
        elif heard or (known and short_vowels):
            slips += 1 if "u" in heard + known else 0.5
    return slips <= (len(consonants(name)) - 3) / 2
