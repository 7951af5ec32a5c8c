"""Matching a name by its sound, across scripts and transliterations: Тальбиса, Talbiseh and Tallbīsah."""

import re
from collections.abc import Sequence

_ROMAN = str.maketrans(
    dict(zip("абвгдезиклмнопрстуфхяюь", [*"abugdezikl", *"mnuprstufh", "a", "u", ""], strict=True))
    | {"ж": "j", "ц": "ts", "ч": "sh", "ш": "sh", "щ": "sh"}
    | dict(zip("ابتثجحخدذرزسصضطظغفقكلمنهوي", "abttjhhddrzssdtzgfkklmnhui", strict=True))
    | {"ش": "sh", "ع": "a", "ء": ""}
)
ARTICLES = frozenset(
    [vowel + rest for vowel in "ae" for rest in (*"ldnrstz", "dh", "nh", "rh", "sh", "th", "zh")]
    + [vowel + rest for vowel in "ае" for rest in (*"лднрстзш", "ль")]
)
_ARTICLE = re.compile(rf"(?<!\S)(?=[aeае])(?:{'|'.join(sorted(ARTICLES))})(?!\S)")
_ATTACHED_ARTICLE, _FEMININE = re.compile(r"ال(?<!\S..)(?=\S{3})"), re.compile(r"ه(?!\S)")
_DIGRAPH = re.compile(r"[sc]h|kh|gh|th|dh|dj|zh|ph|(?<=[aeiu])h\b")
_DIGRAPHS = {"sh": "x", "ch": "x", "kh": "h", "gh": "g", "th": "t", "dh": "d", "dj": "j", "zh": "j", "ph": "f"}
_ALIKE = str.maketrans("qcpvowye", "kkbfuuii", " ")
_DOUBLED = re.compile(r"(.)(?=\1)")
_SYLLABLE = re.compile("[^aiu]")


def is_article(key: str) -> bool:
    """The Arabic article as a word of its own: al, el, ash, эль."""
    return key in ARTICLES


def pronounce(names: str) -> str:
    """Folded names, one to a line, in a small Latin alphabet with three vowels, without spaces or Arabic articles."""
    names = _FEMININE.sub("a", _ATTACHED_ARTICLE.sub("", _ARTICLE.sub("", names)))
    names = _DIGRAPH.sub(lambda match: _DIGRAPHS.get(match[0], ""), names.translate(_ROMAN).replace("eh", "ah"))
    return _DOUBLED.sub("", names.translate(_ALIKE))


def consonants(spoken: str) -> str:
    return spoken.replace("a", "").replace("i", "").replace("u", "")


def begin_alike(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether two names could be spellings of one another, as Kiev and Kyiv, Горловка and Horlivka."""
    first, second = (
        consonants(pronounce(" ".join(name))).replace("f", "").replace("g", "h")[:2] for name in (one, other)
    )
    return first == second or {"".join(one)[:1], "".join(other)[:1]} == {"в", "v"}


def sounds_like(spoken: str, name: str, short_vowels: bool) -> bool:
    """Whether two pronunciations with the same consonants also agree in their vowels.

    Transliterations differ in a vowel or so. Arabic script leaves out the short ones, so only those it has count.
    """
    slips, vowels = 0.0, _SYLLABLE.split(name)
    for heard, known in zip(_SYLLABLE.split(spoken), vowels, strict=True):
        if heard == known:
            continue
        if heard and known:
            slips += 0 if set(heard) & set(known) else 0.5 if {heard, known} == {"a", "i"} else 1
        elif heard or (known and short_vowels):
            slips += 1 if "u" in heard + known else 0.5
    return slips <= (len(vowels) - 4) / 2
