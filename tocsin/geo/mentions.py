"""Finding the names in a batch of texts, each with the cue that leads to it."""

import numpy as np

from tocsin.geo import cues
from tocsin.geo.columns import Array, Columns, any_in, distinct, firsts, has, is_among, rows_where, spread
from tocsin.geo.keys import joined
from tocsin.geo.language import language_of
from tocsin.geo.meanings import Meanings, interpret
from tocsin.geo.names import Names
from tocsin.geo.runs import LONGEST_NAME, Runs, cue_before, find_runs
from tocsin.geo.senses import Senses, Spellings
from tocsin.geo.tokens import CAPITALS
from tocsin.geo.words import Page, Stems, Words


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
    text = mentions.text
    names = mentions.meaning.spelling.key + text.astype(np.uint64)
    found, rows = condition.copy(), rows_where(any_in(text, condition, text[-1] + 1)[text] & ~condition)
    found[rows] = is_among(names[rows], names[condition])
    return found


def _spellings(page: Page, runs: Runs, stem: Stems, names: Names) -> tuple[Spellings, Array, Array]:
    """The distinct ways in which the runs are written, a run of each, and the spelling of each run."""
    words, first = page.words, page.words[stem.at]
    initial = page.letters.codes[first.start]
    language, capitals = language_of(initial, page.languages[first.text]), first.shape == CAPITALS
    owner, at = spread(stem.at, runs.size)
    parts, heads = words.key[at], runs.size.cumsum() - runs.size
    parts[heads] = stem.key
    # Runs are alike if they have the same words, parted at the same places, in the same language and case. So the
    # words are hashed as if they stood 64 letters apart.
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
    """The rows that are left when the longest run at each start is taken, and those that begin inside it are not."""
    order = (starts * (LONGEST_NAME + 1) - sizes).argsort(kind="stable")
    order = order.compress(firsts(starts[order]))
    covered, done = np.zeros(starts.max() + LONGEST_NAME, bool), 0
    long = order[sizes[order] > 1]
    for start, size in zip(starts[long].tolist(), sizes[long].tolist(), strict=True):
        if start >= done:
            covered[start + 1 : (done := start + size)] = True
    return np.asarray(order[~covered[starts[order]]])


def _cues(words: Words, stem: Stems, stops: Array, is_area: Array) -> Array:
    """A cue serves both names in "provinces of Homs and Hama", and reaches over the area in "in Syria's Aleppo"."""
    attached = stem.particle & ~cues.AND
    cue = np.where(attached, attached, cue_before(words, stem.at))
    last = np.arange(-1, len(cue) - 1)
    adjacent = ~has(cue, ~cues.AND) & (stops[last] == stem.at - (cue == cues.AND))
    shares = adjacent & (has(stem.particle | cue, cues.AND) | (is_area[last] & (words.hashtag[stem.at] == 0)))
    # Each takes the cue of the latest name that has one of its own.
    return np.asarray(cue[np.maximum.accumulate((last + 1) * ~shares)])


def find_mentions(page: Page, names: Names, prose: bool) -> tuple[Mentions, Senses] | None:
    """The longest name at each position from left to right, and the senses that their meanings point into."""
    words = page.words
    runs, stem = find_runs(page, names, prose)
    if not len(runs.stem):
        return None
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
