"""Deciding which namesake each name in a text means, and how likely it is to mean a town at all."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tocsin.geo import cues, evidence, lookalikes
from tocsin.geo.areas import Areas, Sorting, TownMentions
from tocsin.geo.columns import Array, any_in, has, rank_within, ranked, rows_where, spread
from tocsin.geo.evidence import Evidence, Setting, first_of
from tocsin.geo.gazetteer import SOUND
from tocsin.geo.lexicon import COMMON, Lexicon
from tocsin.geo.meanings import NEUTRAL_PROMINENCE, Senses, unfold
from tocsin.geo.mentions import Mentions
from tocsin.geo.places import COUNTRY_NUMBERS, among, far_apart
from tocsin.geo.support import Support, lent
from tocsin.geo.tokens import COMMA
from tocsin.geo.words import Page

_TIE = 0.15
_TOP_PROMINENCE = 7.0
# A few are enough, and keep a long text linear.
_MOST_LANDMARKS = 6
_MOST_RIVALS = 4
# Named too often for that to say much.
_EVERYWHERE = among("US", "GB")


class Ranking(NamedTuple):
    """The namesakes of each name with the likeliest first, by prominence in its text."""

    name: Array
    merit: Array
    town: Senses


class Readings(NamedTuple):
    """Names, each read as a town."""

    setting: Setting
    ranking: Ranking
    evidence: list[Evidence]
    tied: Array

    def scores(self) -> Array:
        scores = np.zeros(len(self.tied))
        for _, holds, weight in self.evidence:
            np.add(scores, weight, out=scores, where=holds)
        return scores


def _landmarks(mentions: Mentions) -> Mentions:
    """The towns that are well known and unmistakable enough to vouch for their neighbours."""
    town = mentions.meaning.towns.best
    rows = rows_where((town.prominence > NEUTRAL_PROMINENCE) & ~has(town.spelling.senses, COMMON) & (town.excess < 0.7))
    return mentions[rows[rank_within(mentions.text[rows]) < _MOST_LANDMARKS]]


def _vouched(mentions: Mentions, landmarks: Mentions) -> Support:
    """For each name, the support of the other landmarks in its text."""
    first = landmarks.text.searchsorted(mentions.text)
    name, rows = spread(first, landmarks.text.searchsorted(mentions.text, "right") - first)
    others = mentions.meaning.spelling.key[name] != landmarks.meaning.spelling.key[rows]
    place = landmarks.meaning.towns.best.place[rows[others]]
    return lent(name[others], place.country, place.province, 0.5)


def _rank(sorting: Sorting, landmarks: Mentions, hints: Support, interest: Support) -> Ranking:
    names, areas = sorting.towns, sorting.areas.place
    shares = np.where(areas.is_country & _EVERYWHERE[areas.country], 0.4, 1)
    alluded = lent(sorting.areas.text, areas.country, areas.province, shares)
    name, town = unfold(sorting.senses, names.mention.meaning.towns)
    text = names.mention.text[name]
    sources = ((_vouched(names.mention, landmarks), name), (alluded, text), (hints, text), (interest, 0 * text))
    support = np.maximum.reduce([source.of(owners, town.place) for source, owners in sources])
    possible = ~names.inside[name]
    doubtful = rows_where(~possible)
    possible[doubtful] = sorting.qualifiers.of(names.row[name[doubtful]], town.place[doubtful]) > 0
    rows, merit = rows_where(possible), town.prominence + support
    rows = rows[ranked(name[rows], merit[rows])]
    return Ranking(name[rows], merit[rows], town[rows])


def _is_tied(ranking: Ranking, best: Array) -> Array:
    leader = best[ranking.name]
    rows = rows_where((ranking.merit[leader] - ranking.merit < _TIE) & (np.arange(len(leader)) < leader + _MOST_RIVALS))
    rows = rows[rows != leader[rows]]
    return any_in(ranking.name[rows], far_apart(ranking.town[rows].place, ranking.town[leader[rows]].place), len(best))


def _geography(at: Setting, names: TownMentions, support: Array, areas_named: Array) -> Iterator[Evidence]:
    prominence = np.minimum(at.town.prominence - at.town.edge, _TOP_PROMINENCE)
    yield "prominence", np.ones(len(support), bool), prominence - NEUTRAL_PROMINENCE
    lift = np.minimum(0.7 * support, _TOP_PROMINENCE - prominence)
    yield "other places point to it", lift > 0, lift
    vouched = (support > 0) | has(at.mention.cue, cues.TOWN)
    yield "only sounds like it", has(at.town.form, SOUND), np.where(vouched, -0.5, (prominence > 5) - 2.5)
    yield from first_of(
        ("followed by its area", names.inside, np.where(at.after.shape == COMMA, 4.0, 1.0)),
        ("not in the state that follows", names.contradicted, -3.0),
        ("outside the areas named", areas_named & (support == 0) & (prominence < 5), -1.0),
    )


def _other_states(at: Setting, areas: Areas, landmarks: Mentions) -> Array:
    """Whether the text names a country, or the capital of one, that is not this town's."""
    landmark = landmarks.meaning.towns.best.place
    texts = np.concatenate((areas.text[areas.place.is_country], landmarks.text[landmark.capital]))
    states = np.concatenate((areas.place.country[areas.place.is_country], landmark.country[landmark.capital]))
    lowest, highest = np.full(at.page.size, COUNTRY_NUMBERS, states.dtype), np.zeros(at.page.size, states.dtype)
    np.minimum.at(lowest, texts, states)
    np.maximum.at(highest, texts, states)
    return np.asarray((lowest[at.mention.text] < at.place.country) | (highest[at.mention.text] > at.place.country))


def read_towns(page: Page, sorting: Sorting, lexicon: Lexicon, hints: Support, interest: Support) -> Readings:
    """The hints are by text. The area of interest is the same for all, and is owned by 0."""
    names, areas = sorting.towns, sorting.areas
    landmarks = _landmarks(names.mention)
    ranking = _rank(sorting, landmarks, hints, interest)
    best = ranking.name.searchsorted(np.arange(len(names.row)))
    at = Setting(page, names.mention, ranking.town[best])
    areas_named = any_in(areas.text, areas.place.country > 0, page.size)[at.mention.text]
    found = [
        *_geography(at, names, ranking.merit[best] - at.town.prominence, areas_named),
        *evidence.introduction(at),
        *evidence.lack_of_introduction(at, lexicon),
        *evidence.writing(at),
        *lookalikes.frequent_word(at),
        *lookalikes.dictionary_word(at),
        *lookalikes.longer_name(at, lexicon),
        *lookalikes.modifier(at),
        *lookalikes.government(at, _other_states(at, areas, landmarks)),
    ]
    return Readings(at, ranking, found, _is_tied(ranking, best))
