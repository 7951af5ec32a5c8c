"""Telling the countries and provinces in a text from its towns."""

from typing import NamedTuple

import numpy as np

from tocsin.geo import cues
from tocsin.geo.columns import Array, Columns, any_in, has, rows_where, spread
from tocsin.geo.forms import ADJECTIVE, CODE
from tocsin.geo.gazetteer import BEGINNING, NAME
from tocsin.geo.language import EN
from tocsin.geo.lexicon import COMMON
from tocsin.geo.meanings import unfold
from tocsin.geo.mentions import Mentions, said_elsewhere
from tocsin.geo.places import Places
from tocsin.geo.senses import Senses
from tocsin.geo.support import NO_SUPPORT, Support
from tocsin.geo.tokens import CAPITALS, COMMA, LOWER
from tocsin.geo.words import Words

_MOST_AREAS = 3


class TownMentions(Columns):
    row: Array
    mention: Mentions
    inside: Array
    """One of its namesakes is in the area that is named right after it: "Tripoli, Lebanon"."""
    contradicted: Array
    """A state's code follows, and that state has no such town."""
    doubted: Array
    """A comma and a country follow, and that country has no such town. It may be a list."""


class Areas(Columns):
    text: Array
    mention: Mentions
    place: Places
    named: Array
    """And not only alluded to by an adjective such as "Syrian"."""


class Sorting(NamedTuple):
    towns: TownMentions
    areas: Areas
    senses: Senses
    qualifiers: Support
    """By a town's `row`, the areas that may be named right after it."""


def _called_an_area(words: Words, mention: Mentions) -> Array:
    """As in "Aleppo province", "ريف حلب", "Homs northern countryside" or "Homs and Hama provinces"."""
    cue = words.cue[mention.stop]
    listed = has(cue, cues.AND) & has(words.role[mention.stop + 1], NAME | BEGINNING)
    after = words.cue[mention.stop + has(cue, cues.BEARING) + 2 * listed]
    # In "Salma town, Latakia province", English "town" belongs to the name before it.
    follows = has(after, cues.AREA_AFTER) & ((mention.meaning.spelling.language == EN) | ~has(mention.cue, cues.TOWN))
    return np.asarray(follows | has(mention.cue, cues.AREA_BEFORE))


def _qualify(words: Words, mentions: Mentions, senses: Senses) -> tuple[TownMentions, Support]:
    """Each name as a town, and by its row the areas that may be qualifying it."""
    size, comma = len(mentions.start), words.shape[mentions.stop] == COMMA
    adjacent = (mentions.start[1:] == (mentions.stop + comma)[:-1]) & ~has(mentions.cue[1:], cues.AND)
    rows = rows_where(adjacent & (mentions.meaning.areas.count[1:] > 0))
    province = comma[rows] & mentions.meaning.areas.best.place.is_province[rows + 1]
    # "Lebanon, PA" is a town, but "Palestine, America" is a list.
    possible = province | ~mentions.meaning.is_area[rows]
    rows, province = rows[possible], province[possible]
    if not len(rows):
        no = np.zeros(size, bool)
        return TownMentions(row=np.arange(size), mention=mentions, inside=no, contradicted=no, doubted=no), NO_SUPPORT
    mention, following = mentions[rows], mentions[rows + 1]
    unsure = ADJECTIVE * ~has(words.cue[following.stop], cues.AREA_AFTER)  # "Луганская" needs its "область".
    unsure |= CODE * (~comma[rows] & (words.shape[mention.start] == CAPITALS))
    which, area = unfold(senses, following.meaning.areas)
    qualifiers = Support(rows[which], area.place.area, ~has(area.form, unsure[which]))
    which, town = unfold(senses, mention.meaning.towns)
    inside = any_in(rows[which], qualifiers.of(rows[which], town.place) > 0, size)
    contradicted = any_in(rows, province & has(following.meaning.areas.best.form, CODE), size) & ~inside
    country = following.meaning.areas.best.place.is_country & ~has(following.meaning.areas.best.form, ADJECTIVE)
    doubted = any_in(rows, comma[rows] & country & (words.shape[following.stop] < COMMA), size) & ~inside
    return TownMentions(
        row=np.arange(size), mention=mentions, inside=inside, contradicted=contradicted, doubted=doubted
    ), qualifiers


def _areas_meant(words: Words, mentions: Mentions, senses: Senses, called: Array, certain: Array) -> Areas:
    areas, towns = mentions.meaning.areas, mentions.meaning.towns
    # An unlisted province is at least known to be around the town of its name.
    which, rows = spread(np.where(areas.count, areas.first, towns.first), areas.count.clip(1, _MOST_AREAS))
    area, mention = senses[rows], mentions[which]
    word = words[mention.start]
    # "turkey" in lower case is the bird.
    ordinary = (word.shape == LOWER) & (word.hashtag == 0) & has(area.spelling.senses, COMMON)
    ordinary &= ~has(area.form, ADJECTIVE)
    coded = (words.shape[mention.start - 1] == COMMA) & has(area.form, CODE)  # IN and OR are states only there.
    rival = area.prominence > areas.best.prominence[which] - 1
    meant = certain[which] | (rival & ~ordinary & (coded | area.pass_for_areas()))
    named = called[which] | ~has(area.form, ADJECTIVE)
    return Areas(text=mention.text, mention=mention, place=area.place, named=named)[rows_where(meant)]


def sort_mentions(words: Words, mentions: Mentions, senses: Senses) -> Sorting:
    meaning = mentions.meaning
    towns, qualifiers = _qualify(words, mentions, senses)
    called = _called_an_area(words, mentions)
    # "#حلب" under a post about "ريف حلب" is the province again.
    called |= (words.hashtag[mentions.start] > 0) & said_elsewhere(mentions, called)
    # عمان is Oman, but "العاصمة عمان" is Amman.
    capital = has(mentions.cue, cues.TOWN) & (meaning.towns.count > 0) & meaning.towns.best.place.capital
    qualifies = np.append(False, towns.inside[:-1])
    is_town = ~called & (towns.inside | capital | ~(qualifies | meaning.is_area))
    rest = rows_where(~is_town)
    areas = _areas_meant(words, mentions[rest], senses, called[rest], (called | qualifies)[rest])
    return Sorting(towns[rows_where(is_town)], areas, senses, qualifiers)
