"""Weighing how likely each name in a text is to mean a town at all."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tocsin.geo import cues, evidence, lookalikes
from tocsin.geo.areas import Areas, Sorting, TownMentions
from tocsin.geo.columns import Array, any_in, has, rows_where
from tocsin.geo.evidence import Evidence, Setting, first_of
from tocsin.geo.forms import SOUND
from tocsin.geo.lexicon import Lexicon
from tocsin.geo.mentions import Mentions
from tocsin.geo.places import COUNTRY_NUMBERS
from tocsin.geo.ranking import Ranking, find_landmarks, is_tied, rank
from tocsin.geo.senses import NEUTRAL_PROMINENCE
from tocsin.geo.support import Support
from tocsin.geo.tokens import COMMA
from tocsin.geo.words import Page

_TOP_PROMINENCE, _TOP_WHEN_SOUNDED = 7.0, 5.5


class Readings(NamedTuple):
    """Names, each read as a town."""

    setting: Setting
    ranking: Ranking
    evidence: list[Evidence]
    tied: Array

    def scores(self) -> Array:
        scores = np.zeros(len(self.tied))
        for _, holds, weight in self.evidence:
            if len(rows := rows_where(holds)):
                scores[rows] += weight[rows] if isinstance(weight, np.ndarray) else weight
        return scores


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
    # Some state differs from a town's if the lowest or the highest number among them does.
    lowest, highest = np.full(at.page.size, COUNTRY_NUMBERS, states.dtype), np.zeros(at.page.size, states.dtype)
    np.minimum.at(lowest, texts, states)
    np.maximum.at(highest, texts, states)
    return np.asarray((lowest[at.mention.text] < at.place.country) | (highest[at.mention.text] > at.place.country))


def read_towns(page: Page, sorting: Sorting, lexicon: Lexicon, hints: Support, interest: Support) -> Readings:
    """The hints are by text. The area of interest is the same for all, and is owned by 0."""
    names, areas = sorting.towns, sorting.areas
    landmarks = find_landmarks(names.mention)
    ranking = rank(sorting, landmarks, hints, interest)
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
    return Readings(at, ranking, found, is_tied(ranking, best))
