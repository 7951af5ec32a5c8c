"""What is kept of a text so that its copies can be found: a sketch of its words, and hashes of its links and tags.

Imprints are stored, so a change to what this module gives for a text makes old posts unlike their new copies.
"""

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from itertools import chain

import regex

from tocsin.agents.sketches import HASH_BYTES, MAX_TEXTS, Sketcher
from tocsin.batching import batched
from tocsin.entities import unescaped
from tocsin.geo.memo import Memo
from tocsin.model.cleaning import clean
from tocsin.records import Imprint, PlacedPost, Post
from tocsin.streams.hashing import Hasher
from tocsin.streams.links import LINK, MAX_LINKS, canonical

MAX_CHARS = 4000
"""Only the start of a longer text is read."""
MIN_HASHTAGS = 3
"""Strangers who write about one event share one or two."""

_MIN_CORE = 5
"""Features that must be left for a text to do without its label or its outer hashtags."""
_STEM = 4
_REMEMBERED = 1 << 18
_LONGEST_REMEMBERED = 32
_PUNCTUATION = '.,:;!?()"«»“”…#'
_PERHAPS_UNSPACED = re.compile("[^\x00-\u0dff]")
_FIRST_HAN = "\u3400"
# Accents and hamzas, which many leave out, and the Arabic article, which would be most of a stem.
_OPTIONAL = re.compile("[\u0300-\u036f\u0653-\u0655]|^(?:[وفب]?ال|لل)(?=...)")
_HASHTAG = regex.compile(r"#(?<![a-z0-9]#)(\w+)")
_LABEL = regex.compile(r"[^:：|\]】]{1,24}+(?:[:|\]](?=\s)|[：】])")
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_WORD = regex.compile(
    rf"([[{_UNSPACED}]&&[\p{{L}}\p{{M}}]]+)|([\p{{L}}\d][[\p{{L}}\p{{M}}\d]--[{_UNSPACED}]]*)", regex.V1
)


def _of_word(word: str) -> tuple[str, ...]:
    """One of some length counts twice, once by its stem."""
    if not word.isascii():
        word = _OPTIONAL.sub("", unicodedata.normalize("NFD", word))  # a Korean syllable is two or three letters
    return (word, word[:_STEM] + "-") if len(word) >= _STEM else (word,)


def _features(token: str) -> Sequence[str]:
    """Where a script has no spaces, pairs of letters stand for words."""
    token = clean(token).casefold()
    if token.isalpha() and not _PERHAPS_UNSPACED.search(token):
        return _of_word(token)
    found: list[str] = []
    for unspaced, word in _WORD.findall(token):
        if unspaced:
            pairs = (unspaced[at : at + 2] for at in range(max(len(unspaced) - 1, 1)))
            # A letter says half as much as a Han character, so a fixed half of the pairs of letters is left out.
            found += [pair for pair in pairs if max(pair) >= _FIRST_HAN or sum(map(ord, pair)) % 2]
        elif word.isalpha() or not any(map(str.isdigit, word)):  # a serial number would make every copy new
            found += _of_word(word)
    return found


def _hash(feature: str) -> bytes:
    return hashlib.blake2b(feature.encode(), digest_size=HASH_BYTES).digest()


class Imprinter:
    """Whether two imprints match is the same under every key, but none can be made without it."""

    def __init__(self, hasher: Hasher) -> None:
        self._hasher = hasher
        self._sketcher = Sketcher(hasher)
        self._features = Memo(_hash, _REMEMBERED)
        self._tokens = Memo(self._hashes, _REMEMBERED)

    def _hashes(self, token: str) -> bytes:
        if len(token) <= _LONGEST_REMEMBERED and (word := token.strip(_PUNCTUATION)) != token:
            return self._tokens[word]
        return b"".join(map(self._features.__getitem__, _features(token)))

    def _words(self, text: str) -> bytes:
        """The hashes of its features, end to end."""
        tokens = text.split()
        # Where there are no spaces a token is a whole sentence, and remembering those would fill the memory.
        if max(map(len, tokens), default=0) <= _LONGEST_REMEMBERED:
            return b"".join(map(self._tokens.__getitem__, tokens))
        return b"".join(self._tokens[t] if len(t) <= _LONGEST_REMEMBERED else self._hashes(t) for t in tokens)

    def _core(self, text: str) -> bytes:
        """Copies differ most in labels such as "BREAKING:" and in the hashtags around them, so those go."""
        bare, enough = text, _MIN_CORE * HASH_BYTES
        if "#" in text:
            tokens = text.replace("#", " #").split()
            for end in (0, -1):
                while tokens and (tokens[end][0] == "#" or not self._words(tokens[end])):
                    del tokens[end]
            bare = " ".join(tokens)
        if (label := _LABEL.match(bare)) and len(words := self._words(bare[label.end() :])) >= enough:
            return words
        return words if len(words := self._words(bare)) >= enough else self._words(text)

    def _links(self, links: Sequence[str]) -> tuple[int, ...]:
        pages = [*dict.fromkeys(filter(None, map(canonical, links)))] if links else []
        return tuple([self._hasher("link", page) for page in pages[:MAX_LINKS]])

    def _hashtags(self, text: str) -> tuple[int, ...]:
        if text.count("#") < MIN_HASHTAGS:
            return ()
        tags = list(dict.fromkeys(_HASHTAG.findall(text.casefold())))
        runs = (run for run in (tags, tags[1:], tags[:-1]) if len(run) >= MIN_HASHTAGS)
        return tuple(self._hasher("hashtags", *run) for run in runs)

    def __call__(self, posts: Sequence[Post | PlacedPost]) -> list[Imprint]:
        split = [LINK.split(unescaped(post.text[:MAX_CHARS])) for post in posts]
        texts = [" ".join(pieces[::2]) for pieces in split]
        sketches = chain.from_iterable(map(self._sketcher, batched(map(self._core, texts), MAX_TEXTS)))
        return [
            Imprint(sketch, self._links([*post.links, *pieces[1::2]]), self._hashtags(text), post.repost)
            for post, pieces, text, sketch in zip(posts, split, texts, sketches, strict=True)
        ]
