"""Deciding which namesake each name in a text means."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from tocsin.geo.areas import Sorting
from tocsin.geo.columns import Array, any_in, has, portions, rank_within, ranked, rows_where, spread
from tocsin.geo.lexicon import COMMON
from tocsin.geo.mentions import Mentions
from tocsin.geo.places import among, far_apart
from tocsin.geo.senses import NEUTRAL_PROMINENCE, Senses
from tocsin.geo.support import Support, lent

_TIE = 0.15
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


def find_landmarks(mentions: Mentions) -> Mentions:
    """The towns that are well known and unmistakable enough to vouch for their neighbours."""
    town = mentions.meaning.towns.best
    rows = rows_where((town.prominence > NEUTRAL_PROMINENCE) & ~has(town.spelling.senses, COMMON) & (town.excess < 0.7))
    return mentions[rows[rank_within(mentions.text[rows]) < _MOST_LANDMARKS]]


def _vouched(mentions: Mentions, landmarks: Mentions) -> Support:
    """For each name, the support of the other landmarks in its text."""
    first = landmarks.text.searchsorted(mentions.text)
    name, rows = spread(first, landmarks.text.searchsorted(mentions.text, "right") - first)
    others = rows_where(mentions.meaning.spelling.key[name] != landmarks.meaning.spelling.key[rows])
    place = landmarks.meaning.towns.best.place[rows[others]]
    return lent(name[others], place.country, place.province, np.full(len(others), 0.5))


def rank(sorting: Sorting, landmarks: Mentions, hints: Support, interest: Support) -> Ranking:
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
        lifts = (source.of(owners, town.place) for source, owners in sources if source)
        merit = town.prominence + reduce(np.maximum, lifts, np.zeros(len(rows)))
        possible = ~names.inside[name]
        doubtful = rows_where(~possible)
        possible[doubtful] = sorting.qualifiers.of(names.row[name[doubtful]], town.place[doubtful]) > 0
        kept = rows_where(possible)
        kept = kept[ranked(name[kept], merit[kept])][rank_within(name[kept]) < _MOST_RIVALS]
        leaders.append((name[kept], merit[kept], rows[kept]))
    name, merit, rows = map(np.concatenate, zip(*leaders, strict=True))
    return Ranking(name, merit, sorting.senses[rows])


def is_tied(ranking: Ranking, best: Array) -> Array:
    leader = best[ranking.name]
    rows = rows_where(ranking.merit[leader] - ranking.merit < _TIE)
    rows = rows[rows != leader[rows]]
    return any_in(ranking.name[rows], far_apart(ranking.town[rows].place, ranking.town[leader[rows]].place), len(best))
