"""Splitting a text into words, each of which knows whether a place name can start with it."""

import re
from html import unescape
from itertools import chain

from msgspec import Struct

from tocsin.geo.cues import ACT, AND, AT, CUES, LINK, PARTY, SAYS, TOWARDS
from tocsin.geo.gazetteer import BEGINNING, NAME
from tocsin.geo.lexicon import RARE_ZIPF
from tocsin.geo.memo import Memo
from tocsin.geo.names import Names
from tocsin.geo.sound import is_article
from tocsin.geo.spelling import UNSPACED, WORD, detach, fold, is_abjad

PUNCTUATION, CASELESS, LOWER, TITLE, CAPITALS = range(5)

_PIECE = re.compile(rf"https?:.*|www\..*|@\w+|(?P<dotted>(?:[A-Z]\.){{2,}})|(?P<word>{WORD.pattern})|\d+|.")
_CAMEL = re.compile(r"(?<=[a-zа-яіїє])(?=[A-ZА-ЯІЇЄ])|(?<=[A-ZА-Я]{2})(?=[A-ZА-Я][a-zа-я]{3})")
_PARTICLES = {"و": AND, "ب": AT, "ل": TOWARDS, "ב": AT, "ל": TOWARDS, "מ": 0}
_LONGEST_UNSPACED = 12


class Word(Struct, gc=False):
    key: str
    shape: int
    cue: int = 0
    role: int = 0
    """What the gazetteer says of the key."""
    starts: tuple[tuple[str, int, int], ...] = ()
    """Each reading as the start of a name: its key, that key's role, and the cue of what is attached in front."""
    hashtag: int = 0
    """The number of words in the hashtag that it is part of."""


BREAK, COMMA, QUOTE, COLON, NUMBER = (Word(mark, PUNCTUATION) for mark in '.,":0')
_MARKS: dict[str, Word | None] = {
    **dict.fromkeys(",،，、(", COMMA),
    **dict.fromkeys('"«»“”„', QUOTE),
    **dict.fromkeys("-‐‑_#'’‘`\u200c\u200d\u200e\u200f\ufe0f", None),
    ":": COLON,
    "&": Word("&", PUNCTUATION, AND),
}


class Splitter:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._chunks = Memo(self.chunk, 60_000)

    def split(self, text: str) -> list[Word]:
        """The text's words, with two breaks at each end so that every word has neighbours."""
        return [BREAK, BREAK, *chain.from_iterable(map(self._chunks.__getitem__, text.split())), BREAK, BREAK]

    def chunk(self, chunk: str) -> tuple[Word, ...]:
        """The words and marks between two spaces."""
        if chunk.isalpha() and (chunk.isascii() or not UNSPACED.search(chunk)):
            return (self._word(chunk),)
        if chunk == "-":
            return (BREAK,)
        words: list[Word] = []
        hashtags: list[list[Word]] = []
        tagged: list[Word] | None = None
        for piece in _PIECE.finditer(unescape(chunk)):
            text = piece[0]
            if piece.lastgroup == "dotted":
                words.append(self._word(text.replace(".", "")))
            elif piece.lastgroup == "word":
                text = text.removesuffix("'s").removesuffix("’s")
                if UNSPACED.search(text):
                    words += self._segment(text)
                elif tagged is None:
                    words.append(self._word(text))
                else:
                    parts = [self._word(part) for part in _CAMEL.split(text)]
                    tagged += parts
                    words += parts
            elif text == "." and len(words) == 1 and len(words[0].key) <= 2 and words[0].shape != CAPITALS:
                continue  # An abbreviation: St. Louis, г. Донецк.
            else:
                tagged = [] if text == "#" else tagged if text == "_" else None
                if text == "#" and tagged is not None:
                    hashtags.append(tagged)
                if mark := NUMBER if text.isdigit() else _MARKS.get(text, BREAK):
                    words.append(mark)
        for hashtag in hashtags:
            for word in hashtag:
                word.hashtag = len(hashtag)
        return tuple(words)

    def _word(self, text: str) -> Word:
        key = fold(text) or "."
        cue = CUES.get(key, 0)
        if text[0].islower():
            shape = LOWER
        elif text[0].isupper():
            shape = CAPITALS if text[1:2].isupper() else TITLE
        else:
            shape = CASELESS
        if not cue and shape != CAPITALS and is_article(key):
            cue = LINK
        role = self._names.role(key) & ~(NAME if cue and shape != CAPITALS else 0)
        starts = [(key, role, 0)] if role & (NAME | BEGINNING) else []
        if is_abjad(key):
            cue = cue or CUES.get(key.removeprefix("ال"), 0) & ACT
            for particle, rest in () if cue else detach(key):
                if rest in CUES:
                    cue = cue or CUES[rest]
                elif rest_role := self._names.role(rest) & (BEGINNING | NAME * self._splits(key, rest)):
                    starts.append((rest, rest_role, _PARTICLES[particle]))
            if cue in (0, PARTY) and key[0] == "ت" and not role & NAME:
                cue |= SAYS  # How a verb begins whose subject is a city or a state.
        return Word(key, shape, cue, role, tuple(starts))

    def _splits(self, key: str, rest: str) -> bool:
        """A name is rarer with a particle than without: بحلب is "in Aleppo", but باب is a door and not "in Ibb"."""
        whole, bare = (max(self._names.lexicon.usage(word).zipf.values(), default=0) for word in (key, rest))
        return len(rest) > 2 and whole < max(bare - 0.2, RARE_ZIPF)

    def _segment(self, run: str) -> list[Word]:
        """Cut a run without spaces at its longest known words, so that 東京都 does not yield 京都."""
        run = fold(run)
        known = [self._names.lexicon.words.keys, *(gazetteer.names.keys for gazetteer in self._names.gazetteers)]
        words = []
        at = 0
        while at < len(run):
            ahead = run[at : at + _LONGEST_UNSPACED]
            longest = max([ahead[0], *(word for trie in known for word in trie.prefixes(ahead))], key=len)
            words.append(self._word(longest) if len(longest) > 1 else Word(longest, CASELESS))
            at += len(longest)
        return words
