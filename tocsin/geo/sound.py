"""How a name sounds, across scripts and transliterations: Тальбиса, Talbiseh and Tallbīsah."""

import re
from collections.abc import Sequence

# `translate` is several times slower on a character that its table lacks.
_UNCHANGED = {code: code for code in range(128)}
_ROMAN = _UNCHANGED | str.maketrans(
    dict(zip("абвгдезиклмнопрстуфхяюь", [*"abugdezikl", *"mnuprstufh", "a", "u", ""], strict=True))
    | {"ж": "j", "ц": "ts", "ч": "sh", "ш": "sh", "щ": "sh"}
    | dict(zip("ابتثجحخدذرزسصضطظغفقكلمنهوي", "abttjhhddrzssdtzgfkklmnhui", strict=True))
    | {"ش": "sh", "ع": "a", "ء": ""}
)
ARTICLES = frozenset(
    [vowel + rest for vowel in "ae" for rest in (*"ldnrstz", "dh", "nh", "rh", "sh", "th", "zh")]
    + [vowel + rest for vowel in "ае" for rest in (*"лднрстзш", "ль")]
)
"""The Arabic article as a word of its own: al, el, ash, эль."""
_ARTICLE = re.compile(rf"(?<!\S)(?=[aeае])(?:{'|'.join(sorted(ARTICLES))})(?!\S)")
_ATTACHED_ARTICLE, _FEMININE = re.compile(r"ال(?<!\S..)(?=\S{3})"), re.compile(r"ه(?!\S)")
_DIGRAPH = re.compile(r"[sc]h|kh|gh|th|dh|dj|zh|ph|(?<=[aeiu])h\b")
_DIGRAPHS = {"sh": "x", "ch": "x", "kh": "h", "gh": "g", "th": "t", "dh": "d", "dj": "j", "zh": "j", "ph": "f"}
_ALIKE = _UNCHANGED | str.maketrans("qcpvowye", "kkbfuuii", " ")
_DOUBLED = re.compile(r"(.)(?=\1)")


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
