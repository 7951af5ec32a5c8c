"""What is kept of a text so that its copies can be found: a sketch of its words, and hashes of its links and tags.

Imprints are stored, so a change to what this module gives for a text makes old posts unlike their new copies.
"""

import html
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, islice

import numpy as np
import regex
from rensa import RMinHash

from tocsin.model.cleaning import clean
from tocsin.records import SKETCH_SLOTS, Imprint, PlacedPost, Post
from tocsin.streams.hashing import Hasher
from tocsin.streams.links import LINK, MAX_LINKS, canonical

MAX_CHARS = 4000
"""Only the start of a longer text is sketched."""
MIN_HASHTAGS = 3
"""Strangers who write about one event share one or two."""

# How many features must be left for a text to do without its hashtags, and without its label.
_MIN_UNTAGGED = 5
_MIN_UNLABELLED = 7
_STEM = 4
_FIRST_HAN = "\u3400"
_HASHTAG = regex.compile(r"(?<![a-zA-Z0-9&])#(\w+)")
_LABEL = regex.compile(r"[^:：|\]】]{1,24}(?:[:|\]](?=\s)|[：】])")
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_WORD = regex.compile(
    rf"([[{_UNSPACED}]&&[\p{{L}}\p{{M}}]]+)|([\p{{L}}\d][[\p{{L}}\p{{M}}\d]--[{_UNSPACED}]]*)", regex.V1
)


def _features(token: str) -> list[str]:
    """A word of some length counts twice, once by its stem. Where a script has no spaces, pairs of letters do."""
    found = []
    for unspaced, word in _WORD.findall(clean(token).casefold()):
        if unspaced:
            pairs = [unspaced[at : at + 2] for at in range(max(len(unspaced) - 1, 1))]
            # A letter says half as much as a Han character, so a fixed half of the pairs of letters is left out.
            found += [pair for pair in pairs if max(pair) >= _FIRST_HAN or sum(map(ord, pair)) % 2]
        elif not any(map(str.isdigit, word)):  # a serial number would make every copy new
            letters = unicodedata.normalize("NFD", word)  # a Korean syllable is two or three
            found += [letters, letters[:_STEM] + "-"] if len(letters) >= _STEM else [letters]
    return found


class Imprinter:
    def __init__(self, hasher: Hasher) -> None:
        self._hasher = hasher
        self._hashed = lru_cache(1 << 17)(self._hash)

    def _hash(self, token: str) -> tuple[int, ...]:
        return tuple(self._hasher("word", feature) % 2**64 for feature in _features(token))

    def _words(self, text: str) -> set[int]:
        return set(chain.from_iterable(map(self._hashed, text.split())))

    def _core(self, text: str) -> set[int]:
        """Copies differ most in labels such as "BREAKING:" and in the hashtags around them, so those go."""
        bare = text
        if "#" in text:
            tokens = text.split()
            plain = [at for at, token in enumerate(tokens) if token[0] != "#" and self._hashed(token)]
            bare = " ".join(tokens[plain[0] : plain[-1] + 1]) if plain else ""
        if (label := _LABEL.match(bare)) and len(words := self._words(bare[label.end() :])) >= _MIN_UNLABELLED:
            return words
        return words if len(words := self._words(bare)) >= _MIN_UNTAGGED else self._words(text)

    def _short(self, *parts: str) -> int:
        return self._hasher(*parts) % 2**32

    def _parts(self, post: Post | PlacedPost) -> tuple[set[int], tuple[int, ...], int | None]:
        pieces = LINK.split(html.unescape(post.text[:MAX_CHARS]))
        pages = dict.fromkeys(filter(None, map(canonical, (*post.links, *pieces[1::2]))))
        links = tuple(self._short("link", page) for page in islice(pages, MAX_LINKS))
        text, hashtags = " ".join(pieces[::2]), None
        if "#" in text:
            if len(tags := dict.fromkeys(_HASHTAG.findall(text.casefold()))) >= MIN_HASHTAGS:
                hashtags = self._short("hashtags", *tags)
            text = text.replace("#", " #")
        return self._core(text), links, hashtags

    def __call__(self, posts: Sequence[Post | PlacedPost]) -> list[Imprint]:
        parts = list(map(self._parts, posts))
        sketches = _sketches([core for core, _, _ in parts])
        return [
            Imprint(sketch, links, hashtags, post.repost)
            for post, sketch, (_, links, hashtags) in zip(posts, sketches, parts, strict=True)
        ]


def _sketches(cores: Sequence[set[int]]) -> list[bytes]:
    rows = RMinHash.digest_matrix_from_token_hash_sets([list(core) for core in cores], SKETCH_SLOTS, 0).to_rows()
    slots = np.array(rows, np.uint32).reshape(-1, SKETCH_SLOTS).astype(np.uint8)
    packed = slots[:, ::2] << 4 | slots[:, 1::2] & 15
    return [
        row.tobytes() + min(len(core), 255).to_bytes() if core else b"" for row, core in zip(packed, cores, strict=True)
    ]
