"""What is kept of a text so that its copies can be found: a sketch of its words, and hashes of its links and tags.

Imprints are stored, so a change to what this module gives for a text makes old posts unlike their new copies.
"""

import html
import struct
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice, starmap

import numpy as np
import regex
from rensa import RMinHash

from tocsin.geo.memo import Memo
from tocsin.model.cleaning import clean
from tocsin.records import SKETCH_SLOTS, Imprint, PlacedPost, Post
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
_SKETCHED_AT_ONCE = 32
_DIGEST = struct.Struct(f"<{SKETCH_SLOTS}I")
_FIRST_HAN = "\u3400"
_HASHTAG = regex.compile(r"#(?<![a-z0-9]#)(\w+)")
_LABEL = regex.compile(r"[^:：|\]】]{1,24}+(?:[:|\]](?=\s)|[：】])")
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_WORD = regex.compile(
    rf"([[{_UNSPACED}]&&[\p{{L}}\p{{M}}]]+)|([\p{{L}}\d][[\p{{L}}\p{{M}}\d]--[{_UNSPACED}]]*)", regex.V1
)


def _features(token: str) -> Iterator[str]:
    """A word of some length counts twice, once by its stem. Where a script has no spaces, pairs of letters do."""
    for unspaced, word in _WORD.findall(clean(token).casefold()):
        if unspaced:
            pairs = (unspaced[at : at + 2] for at in range(max(len(unspaced) - 1, 1)))
            # A letter says half as much as a Han character, so a fixed half of the pairs of letters is left out.
            yield from (pair for pair in pairs if max(pair) >= _FIRST_HAN or sum(map(ord, pair)) % 2)
        elif word.isalpha() or not any(map(str.isdigit, word)):  # a serial number would make every copy new
            yield (letters := unicodedata.normalize("NFD", word))  # a Korean syllable is two or three
            if len(letters) >= _STEM:
                yield letters[:_STEM] + "-"


def _sketches(cores: Sequence[set[int]]) -> Iterator[bytes]:
    for first in range(0, len(cores), _SKETCHED_AT_ONCE):
        some = cores[first : first + _SKETCHED_AT_ONCE]
        rows = RMinHash.digest_matrix_from_token_hash_sets(some, SKETCH_SLOTS, 0).to_rows()
        slots = np.frombuffer(b"".join(starmap(_DIGEST.pack, rows)), np.uint8)[::4].reshape(len(some), -1)
        for row, core in zip(slots[:, ::2] << 4 | slots[:, 1::2] & 15, some, strict=True):
            yield row.tobytes() + min(len(core), 255).to_bytes() if core else b""


class Imprinter:
    """Each feature is hashed with the key before it is sketched, so without the key no word can be tested for."""

    def __init__(self, hasher: Hasher) -> None:
        self._hasher = hasher
        self._features: Memo[str, int] = Memo(lambda feature: hasher("word", feature) % 2**64, _REMEMBERED)
        self._tokens = Memo(self._hashed, _REMEMBERED)

    def _hashed(self, token: str) -> tuple[int, ...]:
        return tuple(map(self._features.__getitem__, _features(token)))

    def _words(self, text: str) -> set[int]:
        tokens = text.split()
        # Where there are no spaces a token is a whole sentence, and remembering those would fill the memory.
        short = max(map(len, tokens), default=0) <= _LONGEST_REMEMBERED
        return set().union(*map(self._tokens.__getitem__ if short else self._hashed, tokens))

    def _core(self, text: str) -> set[int]:
        """Copies differ most in labels such as "BREAKING:" and in the hashtags around them, so those go."""
        bare = text
        if "#" in text:
            tokens = text.replace("#", " #").split()
            for end in (0, -1):
                while tokens and (tokens[end][0] == "#" or not self._words(tokens[end])):
                    del tokens[end]
            bare = " ".join(tokens)
        if (label := _LABEL.match(bare)) and len(words := self._words(bare[label.end() :])) >= _MIN_CORE:
            return words
        return words if len(words := self._words(bare)) >= _MIN_CORE else self._words(text)

    def _links(self, links: Sequence[str]) -> tuple[int, ...]:
        pages = dict.fromkeys(filter(None, map(canonical, links)))
        return tuple(self._hasher("link", page) % 2**32 for page in islice(pages, MAX_LINKS))

    def _hashtags(self, text: str) -> tuple[int, ...]:
        tags = list(dict.fromkeys(_HASHTAG.findall(text.casefold()))) if text.count("#") >= MIN_HASHTAGS else []
        runs = (run for run in (tags, tags[1:], tags[:-1]) if len(run) >= MIN_HASHTAGS)
        return tuple(self._hasher("hashtags", *run) % 2**32 for run in runs) if tags else ()

    def __call__(self, posts: Sequence[Post | PlacedPost]) -> list[Imprint]:
        split = [LINK.split(html.unescape(post.text[:MAX_CHARS])) for post in posts]
        texts = [" ".join(pieces[::2]) for pieces in split]
        sketches = _sketches([self._core(text) for text in texts])
        return [
            Imprint(sketch, self._links([*post.links, *pieces[1::2]]), self._hashtags(text), post.repost)
            for post, pieces, text, sketch in zip(posts, split, texts, sketches, strict=True)
        ]
