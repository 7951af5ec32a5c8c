"""The form in which every model sees a post, in training and in use."""

import re
import unicodedata

from tocsin.entities import unescaped
from tocsin.model.disguises import undisguised

CLEANING_VERSION = 2
"""Part of a model's identity, because a change here changes its scores."""

# In scripts written without spaces, the text goes straight on after a link.
_LINK = r"(?:https?://|\bwww\.(?=\S)|\bpic\.twitter\.com/)[^\s\u0e00-\u109f\u1780-\u17ff\u3000-\u9fff]*"
_MENTION = r"(?<![A-Za-z0-9_])@[A-Za-z0-9_]+(?:[.@-][A-Za-z0-9_]+)*:?"
# Looking at the first character before trying each form makes it three times as fast.
_NOISE = re.compile(rf"(?=[hwp@R#_])(?:{_LINK}|{_MENTION}|^RT\b:?|\bRT(?= @)|[#_])")
_WORD = re.compile(r"\w+")
# Zero-width characters, direction marks, soft hyphens and the Arabic letter stretcher. U+200C is part of Persian
# spelling, so it stays after an Arabic letter.
_INVISIBLE = re.compile(
    "[\u00ad\u0640\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f](?<![\u0620-\u06d3]\u200c)"
)
# Stress marks and strike-throughs, which form no letter, and Arabic vowel signs.
_MARKS = re.compile("[\u0300-\u036f\u064b-\u0652]")
# Normalising takes quadratic time in a run of marks. No language has thirty signs in a row without a letter.
_PILE = re.compile(r"([^\w\s]{30})[^\w\s]+")


def clean(text: str) -> str:
    """Drop links, mentions and retweet marks, turn hashtags into words, and undo disguised spellings."""
    text = unescaped(text)
    if not text.isascii():
        text = _INVISIBLE.sub("", text)
        text = _MARKS.sub("", unicodedata.normalize("NFKC", _PILE.sub(r"\1", text) if len(text) > 1000 else text))
    return undisguised(" ".join(_NOISE.sub(" ", text.strip()).split()))


def wording(text: str) -> str:
    """What copies of a text share, whatever their links, mentions, case, punctuation and emoji."""
    cleaned = clean(text).casefold()
    return "".join(_WORD.findall(cleaned)) or cleaned
