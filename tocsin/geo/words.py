"""Splitting a post into words, each of which knows whether a place name can start with it."""

import re
from html import unescape
from itertools import chain

from msgspec import Struct

from tocsin.geo.cues import AND, AT, CUES, TOWARDS
from tocsin.geo.memo import Memo
from tocsin.geo.names import Names
from tocsin.geo.spelling import UNSPACED, WORD, detach, fold, is_abjad

PUNCTUATION, CASELESS, LOWER, TITLE, CAPITALS = range(5)

_PIECE = re.compile(rf"(?P<skip>https?:.*|www\..*|@\w+)|(?P<word>{WORD.pattern})|(?P<mark>\d+|.)")
_CAMEL = re.compile(r"(?<=[a-zа-яіїє])(?=[A-ZА-ЯІЇЄ])|(?<=[A-ZА-Я]{2})(?=[A-ZА-Я][a-zа-я]{2})")
_POSSESSIVE = re.compile(r"['’][sS]$")
_UKRAINIAN_LETTER = re.compile("[іїєґІЇЄ]")
_RUSSIAN_LETTER = re.compile("[ыэъё]")
_PARTICLES = {"و": AND, "ب": AT, "ل": TOWARDS, "ב": AT, "ל": TOWARDS, "מ": 0}
_LONGEST_UNSPACED = 12


class Start(Struct, gc=False):
    """A reading of a word as a name, or as the beginning of one."""

    key: str
    named: bool
    continues: bool
    particle: int = 0
    """The cue of what is attached in front."""


class Word(Struct, gc=False):
    key: str
    shape: int
    cue: int = 0
    language: str = ""
    """The language that this word gives away, if any."""
    starts: tuple[Start, ...] = ()
    hashtag: bool = False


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
        self._markers = names.lexicon.languages.markers
        self._chunks = Memo(self._chunk, 200_000)

    def split(self, text: str) -> list[Word]:
        """The post's words, with two breaks at each end so that every word has neighbours."""
        return [BREAK, BREAK, *chain.from_iterable(map(self._chunks.__getitem__, text.split())), BREAK, BREAK]

    def _chunk(self, chunk: str) -> tuple[Word, ...]:
        if chunk.isalpha() and chunk < "\u0e00":
            return (self._word(chunk),)
        if chunk.startswith("http"):
            return (BREAK,)
        if chunk == "-":
            return (BREAK,)
        words: list[Word] = []
        hashtag = False
        for piece in _PIECE.finditer(unescape(chunk)):
            text = piece[0]
            if piece.lastgroup == "word":
                if UNSPACED.search(text):
                    words += self._segment(text)
                elif hashtag:
                    words += [self._word(part, hashtag) for part in _CAMEL.split(text)]
                else:
                    words.append(self._word(_POSSESSIVE.sub("", text)))
            elif text == "#":
                hashtag = True
            elif text == "." and len(words) == 1 and len(words[0].key) <= 2 and words[0].shape != CAPITALS:
                continue  # An abbreviation: St. Louis, г. Донецк.
            elif mark := NUMBER if text.isdigit() else _MARKS.get(text, BREAK):
                words.append(mark)
        return tuple(words)

    def _word(self, text: str, hashtag: bool = False) -> Word:
        key = fold(text)
        if not key:
            return BREAK
        cue = CUES.get(key, 0)
        language = self._markers.get(key, "")
        if text[0].islower():
            shape = LOWER
        elif text[0].isupper():
            shape = CAPITALS if len(text) > 1 and text.isupper() else TITLE
        else:
            shape = CASELESS
        named, continues = self._names.find(key)
        starts: tuple[Start, ...] = (Start(key, named and not cue, continues),) if named or continues else ()
        if is_abjad(key):
            for particle, rest in detach(key):
                cue = cue or CUES.get(rest, 0)
                named, continues = self._names.find(rest)
                if named or continues:
                    starts += (Start(rest, named and not cue, continues, _PARTICLES[particle]),)
        elif _UKRAINIAN_LETTER.search(text):
            language = "uk"
        elif _RUSSIAN_LETTER.search(text):
            language = "ru"
        return Word(key, shape, cue, language, starts, hashtag)

    def _segment(self, run: str) -> list[Word]:
        """Cut a run without spaces at its longest known words, so that 東京都 does not yield 京都."""
        run = fold(run)
        known = [self._names.lexicon.words.keys, *(gazetteer.names.keys for gazetteer in self._names.gazetteers)]
        words = []
        at = 0
        while at < len(run):
            ahead = run[at : at + _LONGEST_UNSPACED]
            longest = max((word for trie in known for word in trie.prefixes(ahead)), key=len, default=ahead[0])
            words.append(self._word(longest) if len(longest) > 1 else Word(longest, CASELESS))
            at += len(longest)
        return words
