"""Finding the names in a batch of texts, each with the cue that leads to it."""

import numpy as np

from tocsin.geo import cues
from tocsin.geo.columns import Array, Columns, distinct, has, is_among, rows_where, spread, stack
from tocsin.geo.gazetteer import BEGINNING, LONG_NAME, MAJOR, NAME
from tocsin.geo.keys import joined, key_of
from tocsin.geo.language import language_of
from tocsin.geo.lexicon import RARE_ZIPF
from tocsin.geo.meanings import Meanings, Senses, Spellings, interpret
from tocsin.geo.names import Names
from tocsin.geo.tokens import CAPITALS, CASELESS, LOWER, QUOTE, TITLE
from tocsin.geo.words import WHOLE, Page, Stems, Words

_LONGEST_NAME, _LONGEST_SOUNDED = 6, 4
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


class Mentions(Columns):
    text: Array
    start: Array
    stop: Array
    stem: Stems
    size: Array
    """In words."""
    length: Array
    """In letters."""
    meaning: Meanings
    cue: Array
    """Of the word before it, or of what is attached in front."""


def said_elsewhere(mentions: Mentions, condition: Array) -> Array:
    """Whether the condition holds for any mention of the same name in the same text."""
    if not condition.any():
        return condition
    names = mentions.meaning.spelling.key + mentions.text.astype(np.uint64)
    return is_among(names, names[condition])


def _cue_before(words: Words, starts: Array) -> Array:
    at = starts - 1
    for _ in range(_MOST_LINKS):
        if not (passed := has(words.cue[at], cues.LINK) | (words.shape[at] == QUOTE)).any():
            break
        at -= passed
    cue, earlier, of = words.cue[at], words.cue[at - 1], words.key[starts - 1] == _OF
    nearby = has(cue, cues.ORIGIN) & has(earlier, cues.AT | cues.BEARING)  # недалеко от, بالقرب من
    nearby |= of & has(cue, cues.BEARING)  # north of
    cue = np.where(of & has(cue, cues.AREA_AFTER), cues.AREA_BEFORE, cue)  # province of
    return np.where(nearby, cues.AT, cue | earlier & cues.ACT * has(cue, cues.AT | cues.TOWARDS))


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
    led = has(_cue_before(words, at), _LEADS_TO_A_TOWN) | (word.hashtag > 0) | has(word.role, BEGINNING)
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
    for size in range(2, _LONGEST_NAME + 1):
        if not len(rows):
            break
        first, last = words[stems.at[rows]], words[stems.at[rows] + size - 1]
        key, length = joined(key, length, last.key), length + last.length
        role = names.roles(key)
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
        runs.append(Runs(stem=rows[fits], size=np.full(fits.sum(), size), length=length[fits], key=key[fits]))
        going = rows_where(last.article | (fits & (first.shape != CASELESS)))
        rows, key, length = rows[going], key[going], length[going]
    return runs


def _spellings(page: Page, runs: Runs, stem: Stems, names: Names) -> tuple[Spellings, Array, Array]:
    """The distinct ways in which the runs are written, a run of each, and the spelling of each run."""
    words, first = page.words, page.words[stem.at]
    initial = page.letters.codes[first.start]
    language, capitals = language_of(initial, page.languages[first.text]), first.shape == CAPITALS
    owner, at = spread(stem.at, runs.size)
    parts, heads = words.key[at], runs.size.cumsum() - runs.size
    parts[heads] = stem.key
    # Runs are alike if they have the same words, parted at the same places, in the same language and case.
    manner = (2 * language + capitals).astype(np.uint64)
    identity = np.add.reduceat(joined(manner[owner], 64 * (at - stem.at[owner]), parts), heads)
    example, alike = distinct(identity)

    size, key = runs.size[example], runs.key[example]
    owner, part = spread(heads[example], size)
    rarest = np.minimum.reduceat(names.lexicon.frequency(parts[part], language[example[owner]]), size.cumsum() - size)
    spellings = Spellings(
        key=key,
        language=language[example],
        latin=initial[example] < 128,
        capitals=capitals[example],
        rarest=rarest,
        zipf=rarest - 1.5 * (size - 1),
        senses=names.lexicon.senses(key) * (size == 1),
    )
    return spellings, example, alike


def _leftmost_longest(starts: Array, sizes: Array) -> Array:
    order = (starts * (_LONGEST_NAME + 1) - sizes).argsort(kind="stable")
    order = order[np.diff(starts[order], prepend=0) > 0]
    covered, done = np.zeros(starts.max() + _LONGEST_NAME, bool), 0
    long = order[sizes[order] > 1]
    for start, size in zip(starts[long].tolist(), sizes[long].tolist(), strict=True):
        if start >= done:
            covered[start + 1 : (done := start + size)] = True
    return np.asarray(order[~covered[starts[order]]])


def _cues(words: Words, stem: Stems, stops: Array, is_area: Array) -> Array:
    """A cue serves both names in "provinces of Homs and Hama", and reaches over the area in "in Syria's Aleppo"."""
    attached = stem.particle & ~cues.AND
    cue = np.where(attached, attached, _cue_before(words, stem.at))
    last = np.arange(-1, len(cue) - 1)
    adjacent = ~has(cue, ~cues.AND) & (stops[last] == stem.at - (cue == cues.AND))
    shares = adjacent & (has(stem.particle | cue, cues.AND) | (is_area[last] & (words.hashtag[stem.at] == 0)))
    return np.asarray(cue[np.maximum.accumulate((last + 1) * ~shares)])


def find_mentions(page: Page, names: Names, prose: bool) -> tuple[Mentions, Senses] | None:
    """The longest name at each position from left to right, and the senses that their meanings point into."""
    words = page.words
    stems, sounded = _stems(page, names, prose)
    runs = stack(*_spelled(words, stems, names), *_sounded(words, stems, sounded))
    if not len(runs.stem):
        return None
    stem = stems[runs.stem]
    spellings, example, alike = _spellings(page, runs, stem, names)
    found = interpret(spellings, lambda rows: page.spell(stem[example[rows]], runs.size[example[rows]]), names)
    if not found:
        return None
    meanings, senses = found
    rows = rows_where((meanings.towns.count + meanings.areas.count)[alike])
    rows = rows[_leftmost_longest(stem.at[rows], runs.size[rows])]
    stem, size, meaning = stem[rows], runs.size[rows], meanings[alike[rows]]
    start, stop = stem.at, stem.at + size
    cue, text = _cues(words, stem, stop, meaning.is_area), words.text[start]
    mentions = Mentions(
        text=text, start=start, stop=stop, stem=stem, size=size, length=runs.length[rows], meaning=meaning, cue=cue
    )
    return mentions, senses
