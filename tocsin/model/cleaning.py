"""The form in which every model sees a post, in training and in use."""

import html
import re
import unicodedata

CLEANING_VERSION = 1
"""Part of a model's identity, because a change here changes its scores."""

_LINK = r"https?://\S*|\bwww\.\S+|\bpic\.twitter\.com/\S+"
_MENTION = r"(?<![A-Za-z0-9_])@[A-Za-z0-9_]+(?:[.@-][A-Za-z0-9_]+)*:?"
_NOISE = re.compile(rf"{_LINK}|{_MENTION}|^RT\b:?|\bRT(?= @)|[#_]")
_WORD = re.compile(r"\w+")
# Zero-width spaces, direction marks, soft hyphens and the Arabic letter stretcher. Persian needs U+200C, so it stays.
_INVISIBLE = re.compile("[\u00ad\u0640\u200b\u200d-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")


def clean(text: str) -> str:
    """Drop links, mentions and retweet marks, and turn hashtags into words."""
    text = html.unescape(text)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))
    return " ".join(_NOISE.sub(" ", text.strip()).split())


def wording(text: str) -> str:
    """What copies of a text share, whatever their links, mentions, case, punctuation and emoji."""
    cleaned = clean(text).casefold()
    return "".join(_WORD.findall(cleaned)) or cleaned
