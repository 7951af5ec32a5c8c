"""The runs of words in a batch of texts that could be names, and the cues that lead to them."""

import numpy as np

from tocsin.geo import cues
from tocsin.geo.columns import Array, Columns, has, rows_where, stack
from tocsin.geo.gazetteer import BEGINNING, LONG_NAME, MAJOR, NAME
from tocsin.geo.keys import joined, key_of
from tocsin.geo.lexicon import RARE_ZIPF
from tocsin.geo.names import Names
from tocsin.geo.tokens import CASELESS, LOWER, QUOTE, TITLE
from tocsin.geo.words import WHOLE, Page, Stems, Words

LONGEST_NAME, _LONGEST_SOUNDED = 6, 4
_MOST_LINKS = 3
_LEADS_TO_A_TOWN = cues.AT | cues.TOWN | cues.BEARING | cues.ACT | cues.TOWARDS
_OF = key_of("of")


class Runs(Columns):
    """Runs of words that could be names."""

    stem: Array
    """The row of the first word's stem."""
    size: Array
    length: Array
    key: Array


def cue_before(words: Words, starts: Array) -> Array:
    """The cue that leads to each start, past words such as "the"."""
    at = starts - 1
    for _ in range(_MOST_LINKS):
        if not (passed := has(words.cue[at], cues.LINK) | (words.shape[at] == QUOTE)).any():
            break
        at -= passed
    cue, earlier, of = words.cue[at], words.cue[at - 1], words.key[starts - 1] == _OF
    nearby = has(cue, cues.ORIGIN) & has(earlier, cues.AT | cues.BEARING)  # недалеко от, بالقرب من
    nearby |= of & has(cue, cues.BEARING)  # north of
    cue = np.where(of & has(cue, cues.AREA_AFTER), cues.AREA_BEFORE, cue)  # province of
    act = (earlier & cues.ACT) * has(cue, cues.AT | cues.TOWARDS)  # strikes on
    return np.where(nearby, cues.AT, cue | act)


def _stems(page: Page, names: Names, prose: bool) -> tuple[Stems, Array]:
    """The words that a name could start with, and the rows of those that may start one in an unlisted spelling."""
    words = page.words
    proper = (words.shape == TITLE) | (words.shape == CASELESS)
    word = words[at := rows_where((words.role > 0) | (proper & (words.length > 3)))]
    # In prose, only a city or a name that is no other word goes without its capital.
    ordinary = rows_where((word.shape == LOWER) & (word.hashtag == 0) & ~has(word.role, MAJOR) & prose)
    rare = has(word.role[ordinary], NAME)
    rare[rare] = names.lexicon.peak(word.key[ordinary[rare]]) < RARE_ZIPF
    word.role[ordinary[~rare]] = 0
    led = has(cue_before(words, at), _LEADS_TO_A_TOWN) | (word.hashtag > 0) | has(word.role, BEGINNING)
    # A cue may begin a listed name, but never one that is matched by sound.
    sounded = led & (proper[at] | (word.hashtag > 0) | word.article) & (word.article | ~has(word.cue, ~cues.SAYS))
    word = word[kept := rows_where(sounded | (word.role > 0))]
    none = np.zeros(len(kept), int)
    whole = Stems(at=at[kept], key=word.key, length=word.length, role=word.role, particle=none, way=none + WHOLE)
    return stack(whole, *page.detached), rows_where(sounded[kept])


def _spelled(words: Words, stems: Stems, names: Names) -> list[Runs]:
    """The listed names."""
    rows = rows_where(has(stems.role, NAME))
    runs = [Runs(stem=rows, size=np.ones_like(rows), length=stems.length[rows], key=stems.key[rows])]
    rows = rows_where(has(stems.role, BEGINNING))
    key, length = stems.key[rows], stems.length[rows]
    for size in range(2, LONGEST_NAME + 1):
        if not len(rows):
            break
        first, last = words[stems.at[rows]], words[stems.at[rows] + size - 1]
        key, length = joined(key, length, last.key), length + last.length
        role = names.roles(key)
        # A name of one word may be written as several, as in "Deir Ezzor", if no part is a cue.
        parted = has(role, NAME) & (stems.length[rows] > 2) & ~has(first.cue | last.cue, ~cues.SAYS)
        cased = (last.shape != LOWER) | (first.shape == LOWER) | (last.hashtag > 0)
        whole = rows_where((has(role, LONG_NAME) | parted) & cased)
        runs.append(Runs(stem=rows[whole], size=np.full(len(whole), size), length=length[whole], key=key[whole]))
        going = rows_where(has(role, BEGINNING))
        rows, key, length = rows[going], key[going], length[going]
    return runs


def _sounded(words: Words, stems: Stems, rows: Array) -> list[Runs]:
    """The runs from these stems that could be a name in an unlisted spelling."""
    runs, key, length = [], np.zeros(len(rows), np.uint64), np.zeros_like(rows)
    for size in range(1, _LONGEST_SOUNDED + 1):
        if not len(rows):
            break
        first, last = words[stems.at[rows]], words[stems.at[rows] + size - 1]
        key, length = joined(key, length, last.key), length + last.length
        proper = (last.shape == TITLE) | (last.shape == CASELESS) | (last.hashtag > 0)
        fits = proper & ~has(last.cue, ~cues.SAYS) & (last.hashtag == first.hashtag) & ~last.article
        new = rows_where(fits if size > 1 else fits & ~has(stems.role[rows], NAME))  # A listed word is a run already.
        runs.append(Runs(stem=rows[new], size=np.full(len(new), size), length=length[new], key=key[new]))
        going = rows_where(last.article | (fits & (first.shape != CASELESS)))
        rows, key, length = rows[going], key[going], length[going]
    return runs


def find_runs(page: Page, names: Names, prose: bool) -> tuple[Runs, Stems]:
    """Every candidate, overlapping or not, and the stem that each begins with."""
    stems, sounded = _stems(page, names, prose)
    runs = stack(*_spelled(page.words, stems, names), *_sounded(page.words, stems, sounded))
    return runs, stems[runs.stem]
