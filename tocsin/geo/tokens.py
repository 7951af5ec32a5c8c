"""Cutting a batch of texts into words and marks, all in one pass over an array of their characters."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from html import unescape
from itertools import pairwise
from unicodedata import category

import numpy as np

from tocsin.geo.columns import Array, Columns, rank_within, rows_where
from tocsin.geo.keys import Letters, code_points
from tocsin.geo.spelling import FLAG, UNSPACED, WORD, drop_soft_signs, fold

# Kinds of character. A token's shape is the kind of its first, so one in title case begins with a capital.
_UNSEEN, _SILENT, _SPACE, _JOINER, _HASH = range(5)
END, BREAK, COMMA, QUOTE, COLON, NUMBER, AMPERSAND, CASELESS, LOWER, TITLE, CAPITALS = range(5, 16)
_UNSPACED, _HALF_FLAG, _LIGATURE = range(16, 19)

_MARKS = {
    **dict.fromkeys(",،，、(", COMMA),
    **dict.fromkeys('"«»“”„', QUOTE),
    **dict.fromkeys("-‐‑\ufe0f", _SPACE),
    **dict.fromkeys("\xad\u2060", _SILENT),  # A soft hyphen and a word joiner stand inside a word.
    "\n": END,
    ":": COLON,
    "&": AMPERSAND,
    "_": _JOINER,
    "#": _HASH,
}
# What surrounds the first dot of U.S.A., and the dot of "St. Louis" or "г. Донецк".
_ACRONYM = r"(?<=\b[A-Z]\.)(?:[A-Z]\.)+"
_ABBREVIATION = r"(?<=[\s(][^\W\d]\.)|(?<=[\s(][^\W\d][^\W\dA-ZА-Я]\.)"
# Each begins with a fixed character, which `re` finds ten times as fast as one of a set. ASCII too is faster.
_TIDYING: list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]] = [
    (re.compile(r"&#?\w{2,8};"), lambda entity: unescape(entity[0]).replace("\n", " ")),
    (re.compile(rf"\.(?:{_ACRONYM}|{_ABBREVIATION})"), lambda dotted: dotted[0].replace(".", "") + " "),
    *((re.compile(noise), " | ") for noise in (r"http[!-~]*+\S*", r"www\.\S*", r"@\w+", r"-(?<=\s-)(?=\s)")),
    *((re.compile(rf"{apostrophe}s\b(?<=\w..)"), "") for apostrophe in "'’"),
]
_LONGEST_UNSPACED = 12
# By code point, filled in as characters are met.
_KINDS, _FOLDED = np.zeros(0x110000, np.uint8), np.zeros(0x110000, np.uint32)


class Tokens(Columns):
    """Two of shape END stand around each text, so that every word has neighbours."""

    text: Array
    """The number of the text that it is in."""
    start: Array
    stop: Array
    shape: Array
    hashtag: Array
    """The number of words in the hashtag that it is part of."""


def _learn(character: str) -> None:
    folded = fold(character)
    # Marks of writing direction and the like are invisible, and must not part a name from its preposition.
    if character in _MARKS or character.isspace() or category(character) == "Cf":
        kind = _MARKS.get(character, _SPACE)
    elif not folded:
        kind = _SILENT
    elif FLAG.match(character * 2):
        kind = _HALF_FLAG
    elif not WORD.match(character):
        kind = NUMBER if character.isdigit() else BREAK
    elif len(folded) > 1:
        kind = _LIGATURE
    elif UNSPACED.match(character):
        kind = _UNSPACED
    else:
        kind = LOWER if character.islower() else TITLE if character.isupper() else CASELESS
    _FOLDED[ord(character)] = ord(folded[0] if kind >= CASELESS else ".")
    _KINDS[ord(character)] = kind


def _classify(text: str) -> tuple[Array, Array]:
    codes = code_points(text)
    if not (kinds := _KINDS.take(codes)).all():
        for code in rows_where(np.bincount(codes[kinds == _UNSEEN])).tolist():
            _learn(chr(code))
        kinds = _KINDS.take(codes)
    return codes, kinds


@cache
def _spell_out(ligature: str) -> str:
    letters = "".join(WORD.findall(fold(ligature)))[:3]  # Longer ones stand for whole phrases.
    return letters.capitalize() if ligature.isupper() else letters


def _characters(texts: Sequence[str]) -> tuple[Array, Array]:
    """Code points and their kinds, such that each letter folds to exactly one."""
    text = "\n\n".join(["", *[text.replace("\n", " ") for text in texts], "\n"])
    for pattern, replacement in _TIDYING:
        text = pattern.sub(replacement, text)
    codes, kinds = _classify(text := drop_soft_signs(text))
    if ligatures := rows_where(kinds == _LIGATURE).tolist():
        pieces = (_spell_out(text[at]) + text[at + 1 : stop] for at, stop in pairwise([*ligatures, len(text)]))
        codes, kinds = _classify("".join([text[: ligatures[0]], *pieces]))
        kinds[kinds == _LIGATURE] = CASELESS
    heard = kinds != _SILENT
    return codes[heard], kinds[heard]


def _humps(kinds: Array) -> Array:
    """Where a word would begin inside #DeirEzzor or #USAStrikes."""
    at = rows_where((kinds[1:] == TITLE) & (kinds[:-1] >= LOWER)) + 1
    around = kinds.take(at + np.array([[-2], [-1], [1], [2], [3]]), mode="clip")
    ends_acronym = (around[:2] == TITLE).all(axis=0) & (around[2:] == LOWER).all(axis=0)
    return at.compress((around[1] == LOWER) | ends_acronym)


def _cut_flags(cuts: Array, gaps: Array, halves: Array) -> None:
    """A flag is a word of two letters. Flags run together, so they are paired from the left."""
    place_in_run = rank_within(halves - np.arange(len(halves)))
    firsts = halves[:-1][(place_in_run[:-1] % 2 == 0) & (place_in_run[1:] > 0)]
    gaps[firsts] = cuts[firsts] = cuts[firsts + 2] = True


def _cut_unspaced(cuts: Array, at: Array, letters: Letters, known: Callable[[Array], Array]) -> None:
    """Cut runs without spaces at their longest known words, so that 東京都 does not yield 京都."""
    longest = np.ones(len(at), int)
    for size in range(2, min(_LONGEST_UNSPACED, len(at)) + 1):
        fits = rows_where(at[size - 1 :] - at[: 1 - size] == size - 1)
        longest[fits[known(letters.keys(at[fits], at[fits] + size))]] = size
    done = 0
    for start, size in zip(at.tolist(), longest.tolist(), strict=True):
        if start >= done:
            done = start + size
            cuts[start] = cuts[done] = True


def tokenise(texts: Sequence[str], known: Callable[[Array], Array]) -> tuple[Tokens, Letters, Array]:
    """The tokens, and the characters that they point into: folded, and as written. `known` tests keys for words."""
    written, kinds = _characters(texts)
    letters = Letters(_FOLDED.take(written))
    # A token begins at each cut. A run of tokens, which is a hashtag if # opens it, begins at each gap.
    cuts = kinds < CASELESS
    gaps = cuts & (kinds != _JOINER)
    cuts[1:] |= cuts[:-1]
    if len(halves := rows_where(kinds == _HALF_FLAG)):
        _cut_flags(cuts, gaps, halves)
    openers = rows_where(gaps)
    tagged = kinds.take(openers) == _HASH
    if tagged.any():
        humps = _humps(kinds)
        cuts[humps[tagged[openers.searchsorted(humps) - 1]]] = True
    if len(unspaced := rows_where(kinds == _UNSPACED)):
        _cut_unspaced(cuts, unspaced, letters, known)

    edges = rows_where(cuts)
    kept = rows_where(kinds.take(edges[:-1]) >= END)
    start, stop, run = edges.take(kept), edges[1:].take(kept), gaps.take(edges).cumsum().take(kept) - 1
    shape = kinds.take(start)
    in_tag = tagged.take(run) & (shape != _UNSPACED)
    hashtag = np.bincount(run.compress(in_tag), minlength=len(openers)).take(run) * in_tag
    shape[shape >= _UNSPACED] = CASELESS
    shape[(shape == TITLE) & (kinds[1:].take(start) == TITLE) & (stop - start > 1)] = CAPITALS
    text = ((shape == END).cumsum() >> 1) - 1  # Half the ENDs so far, of which two come before the first text.
    return Tokens(text=text, start=start, stop=stop, shape=shape, hashtag=hashtag), letters, written
