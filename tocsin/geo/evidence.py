"""What the words around a name, and the way it is written, say about whether it means a town."""

from collections.abc import Iterator

import numpy as np

from tocsin.geo import cues
from tocsin.geo.columns import Array, has, rows_where
from tocsin.geo.forms import ALIAS, CODE, INFLECTED, PHRASE, SOUND
from tocsin.geo.keys import key_of
from tocsin.geo.language import AR, EN, JA, KO, RU, UK, ZH
from tocsin.geo.lexicon import Lexicon
from tocsin.geo.mentions import Mentions
from tocsin.geo.senses import Senses
from tocsin.geo.tokens import CAPITALS, CASELESS, LOWER, NUMBER, QUOTE, TITLE
from tocsin.geo.words import Page

Evidence = tuple[str, Array, Array | float]
"""A reason, where it holds, and its weight. The weights add up to a score, and a town needs a score above zero."""

_V = key_of("в")


class Setting:
    """Names among their neighbours, each on trial as one town."""

    def __init__(self, page: Page, mention: Mentions, town: Senses) -> None:
        self.page, self.mention, self.town, self.place = page, mention, town, town.place
        self.letters = page.letters
        self.earlier, self.previous, self.first = (page.words[mention.start - back] for back in (2, 1, 0))
        self.last, self.after, self.later = (page.words[mention.stop + ahead] for ahead in (-1, 0, 1))
        spelling = self.spelling = town.spelling
        self.zipf, self.senses = spelling.zipf, spelling.senses
        self.english, self.arabic = spelling.language == EN, spelling.language == AR
        self.slavic = (spelling.language == RU) | (spelling.language == UK)
        self.caseless, self.tagged = self.first.shape == CASELESS, self.first.hashtag > 0
        self.whole_tag = self.tagged & (self.first.hashtag <= mention.size)
        # English puts its nouns after a name, as in "Kabul airport".
        behind = self.after.cue & (cues.TOWN | cues.SITE | cues.ACT | cues.NAMED_AFTER)
        self.cue = np.where(self.english, mention.cue & ~cues.NAMED_AFTER | behind, mention.cue)
        self.placed, self.uncued = has(self.cue, cues.PLACING), self.cue == 0


def first_of(*rules: Evidence) -> Iterator[Evidence]:
    """Each rule holds only where none before it does."""
    yield rules[0]
    settled = rules[0][1]
    for reason, holds, weight in rules[1:]:
        yield reason, holds & ~settled, weight
        settled = settled | holds


def introduction(at: Setting) -> Iterator[Evidence]:
    bearing = has(at.cue, cues.BEARING)
    yield from first_of(
        ("called a town", has(at.cue, cues.TOWN), 1.5 + has(at.mention.cue, cues.TOWN)),
        ("after 'in' or 'near'", has(at.cue, cues.AT), 1.5),
        ("a side of the province of that name", bearing & at.town.seat & at.place.arab & ~at.arabic, -1.0),
        ("after a compass point", bearing, 1.0),
        ("beside a site or an act", has(at.cue, cues.SITE | cues.ACT), 1.0),
        ("after 'to', 'on' or 'from'", has(at.cue, cues.TOWARDS | cues.ORIGIN), 0.5),
    )
    numbered = (at.page.written[at.last.stop] == ord("-")) & (at.after.shape == NUMBER)  # Минск-2
    yield "something named after it", has(at.cue, cues.NAMED_AFTER) | (numbered & ~at.placed), -4.0


def lack_of_introduction(at: Setting, lexicon: Lexicon) -> Iterator[Evidence]:
    bare = ~(has(at.cue, cues.TOWN) | has(at.previous.cue, cues.PLACING)) & (at.mention.size == 1)
    population, letters = at.place.population, at.first.length
    # With no capital letters to go by, a short string is usually a word of dialect that the lexicon underrates.
    abroad = ~at.town.home & ~(at.place.capital & (letters > 3))
    familiar = (population < 4e5) & (at.zipf > 3.5) & ~(at.tagged | at.placed)
    yield from first_of(
        (
            "abroad, and not introduced as a place",
            bare & at.arabic & abroad,
            ((population > 1e6) & (letters > 4)) - 2.0,
        ),
        ("a familiar word, not introduced as a place", bare & at.arabic & familiar, -1.4),
    )
    alias = bare & has(at.town.form, ALIAS) & at.spelling.latin & ~at.place.arab & ~at.placed
    usual = np.zeros(len(alias))
    if len(rows := rows_where(alias)):
        usual[rows] = lexicon.frequency(at.place[rows].name, at.spelling.language[rows])
    yield "not its usual name", alias & ((at.zipf < usual - 0.7) | (population < 1e6)), -1.5


def writing(at: Setting) -> Iterator[Evidence]:
    previous, after, form, letters = at.previous, at.after, at.town.form, at.mention.length
    yield from first_of(
        ("a hashtag", at.whole_tag, 0.5),
        ("part of a hashtag", at.tagged, np.where(after.hashtag == at.first.hashtag, -1.0, -0.5)),
        ("in lower case", at.last.shape == LOWER, -1.5),
    )
    dateline = previous.punctuation & after.punctuation
    shouted = (letters > 4) & (dateline | (previous.shape == CAPITALS) | (after.shape == CAPITALS))
    yield "could be an acronym", at.spelling.capitals & ~(shouted | has(form, CODE)), -2.0
    around, own = at.page.languages[at.mention.text], at.spelling.language
    yield "could be a brand", at.spelling.latin & ((around == RU) | (around == UK) | (around == AR)) & ~at.tagged, -2.5
    # Коми and Вани are case forms of Qom and Van only by accident.
    stray = has(form, INFLECTED) & ~(at.town.home | at.place.capital | (previous.key == _V))
    yield from first_of(
        ("short", (letters <= 3) & ~at.caseless, letters - 4.0),
        ("short", ((letters == 4) & stray) | ((letters <= 2) & (own != ZH) & (own != JA) & (own != KO)), -1.5),
        ("an unusual word", (letters > 5) & (at.zipf < 2.8) & ~has(form, SOUND), 0.5),
    )
    yield "written apart", (at.mention.size > 1) & ~has(form, PHRASE), np.where(at.town.home, -1.5, -3.0)
    closed = (after.shape == QUOTE) | ((after.shape == TITLE) & (at.later.shape == QUOTE))
    quoted = (previous.shape == QUOTE) & closed & ~has(at.mention.cue, cues.TOWN)
    # Russian quotes its clubs, ships and firms. Arabic quotes any foreign name.
    yield "in quotes", quoted, np.where(at.caseless, -0.5, -4.0)
