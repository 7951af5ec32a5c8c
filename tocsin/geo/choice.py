"""Deciding which namesake each name in a text means, and how likely it is to mean a town at all."""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from tocsin.geo import cues, evidence, lookalikes
from tocsin.geo.areas import Areas, Sorting, TownMentions
from tocsin.geo.columns import Array, any_in, has, portions, rank_within, ranked, rows_where, spread
from tocsin.geo.evidence import Evidence, Setting, first_of
from tocsin.geo.forms import SOUND
from tocsin.geo.lexicon import COMMON, Lexicon
from tocsin.geo.meanings import NEUTRAL_PROMINENCE, Senses
from tocsin.geo.mentions import Mentions
from tocsin.geo.places import COUNTRY_NUMBERS, among, far_apart
from tocsin.geo.support import Support, lent
from tocsin.geo.tokens import COMMA
from tocsin.geo.words import Page

_TIE = 0.15
_TOP_PROMINENCE, _TOP_WHEN_SOUNDED = 7.0, 5.5
# A few are enough, and keep a long text linear.
_MOST_LANDMARKS = 6
_MOST_RIVALS = 5
# San Isidro has 156 namesakes, and a text may repeat it 9,000 times.
_NAMESAKES_AT_ONCE = 200_000
# Named too often for that to say much.
_EVERYWHERE = among("US", "GB")


class Ranking(NamedTuple):
    """The likeliest few namesakes of each name, in order of prominence in its text."""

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
            scores += weight * holds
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
    near, namesakes = _vouched(names.mention, landmarks), names.mention.meaning.towns
    leaders = []
    for start, stop in portions(namesakes.count, _NAMESAKES_AT_ONCE):
        name, rows = spread(namesakes.first[start:stop], namesakes.count[start:stop])
        name += start
        town, text = sorting.senses[rows], names.mention.text[name]
        sources = ((near, name), (alluded, text), (hints, text), (interest, 0 * text))
        merit = town.prominence + reduce(np.maximum, (source.of(owners, town.place) for source, owners in sources))
        possible = ~names.inside[name]
        doubtful = rows_where(~possible)
        possible[doubtful] = sorting.qualifiers.of(names.row[name[doubtful]], town.place[doubtful]) > 0
        kept = rows_where(possible)
        kept = kept[ranked(name[kept], merit[kept])][rank_within(name[kept]) < _MOST_RIVALS]
        leaders.append((name[kept], merit[kept], rows[kept]))
    name, merit, rows = map(np.concatenate, zip(*leaders, strict=True))
    return Ranking(name, merit, sorting.senses[rows])


def _is_tied(ranking: Ranking, best: Array) -> Array:
    leader = best[ranking.name]
    rows = rows_where(ranking.merit[leader] - ranking.merit < _TIE)
    rows = rows[rows != leader[rows]]
    return any_in(ranking.name[rows], far_apart(ranking.town[rows].place, ranking.town[leader[rows]].place), len(best))


def _geography(at: Setting, names: TownMentions, support: Array, areas_named: Array) -> Iterator[Evidence]:
    # One short word sounds like many things, and a great city's spellings are all listed, so its size counts for less.
    sounded = has(at.town.form, SOUND)
    loose = sounded & (at.mention.size == 1)
    prominence = np.minimum(at.town.prominence - at.town.edge, np.where(loose, _TOP_WHEN_SOUNDED, _TOP_PROMINENCE))
    yield "prominence", np.ones(len(support), bool), prominence - NEUTRAL_PROMINENCE
    lift = np.minimum(0.7 * support, _TOP_PROMINENCE - prominence)
    yield "other places point to it", lift > 0, lift
    vouched = (support > 0) | has(at.mention.cue, cues.TOWN)
    yield "only sounds like it", sounded, np.where(vouched, -0.5, ((prominence > 5) & ~(loose & at.slavic)) - 2.5)
    obscure = sounded | (prominence < 5) | ((prominence < 5.6) & (at.town.excess > 0.5) & ~at.town.home)
    yield from first_of(
        ("followed by its area", names.inside, np.where(at.after.shape == COMMA, 4.0, 1.0)),
        ("not in the state that follows", names.contradicted, -3.0),
        ("not in the country that follows", names.doubted & (prominence < 6), -3.0),
        ("outside the areas named", areas_named & (support == 0) & obscure, -1.0),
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
    support = ranking.merit[best] - at.town.prominence
    areas_named = any_in(areas.text, areas.place.country > 0, page.size)[at.mention.text]
    # A well-known town elsewhere is enough to cast doubt on a name that only sounds right.
    listed = any_in(landmarks.text, ~has(landmarks.meaning.towns.best.form, SOUND), page.size)[at.mention.text]
    areas_named |= listed & has(at.town.form, SOUND)
    found = [
        *_geography(at, names, support, areas_named),
        *evidence.introduction(at),
        *evidence.lack_of_introduction(at, lexicon),
        *evidence.writing(at),
        *lookalikes.frequent_word(at),
        *lookalikes.dictionary_word(at, support > 0),
        *lookalikes.longer_name(at, lexicon),
        *lookalikes.modifier(at),
        *lookalikes.government(at, _other_states(at, areas, landmarks), names.inside),
    ]
    return Readings(at, ranking, found, _is_tied(ranking, best))
