"""Which of the towns in a post is where the thing happened."""

import numpy as np

from tocsin.geo import cues
from tocsin.geo.areas import Areas
from tocsin.geo.choice import Readings
from tocsin.geo.columns import Array, any_in, firsts, has, is_among, ranked, rows_where
from tocsin.geo.evidence import Setting
from tocsin.geo.mentions import Mentions
from tocsin.geo.places import Places
from tocsin.geo.tokens import BREAK, CASELESS, COLON, COMMA, END
from tocsin.geo.words import Words

_PREFERRED = (
    (cues.ACT, 2.0),
    (cues.AT | cues.TOWN, 2.0),
    (cues.SITE | cues.BEARING | cues.TOWARDS, 1.0),
    (cues.ORIGIN, -1.0),
)
# In words.
_BESIDE, _CLOSE, _IN_REACH = 2, 4, 8


def _between(marks: Array, starts: Array, stops: Array) -> Array:
    """Whether any of these ordered positions lies from each start up to its stop."""
    return np.asarray(marks.searchsorted(starts) < marks.searchsorted(stops))


class Clauses:
    """Where the acts of violence are told, and which of them are only the backdrop of something else."""

    def __init__(self, words: Words) -> None:
        shape = words.shape
        self._stops = rows_where((shape == END) | (shape == BREAK) | (shape == COMMA) | (shape == COLON))
        culprits, occasions = (rows_where(has(words.topic, kind)) for kind in (cues.CULPRIT, cues.OCCASION))
        acts = rows_where(has(words.cue, cues.ACT) & ~has(words.topic, cues.CULPRIT))
        previous = np.append(0, acts[:-1])
        backdrop = self.behind(occasions, acts, _CLOSE, previous) | self.ahead(culprits, acts + 1, 1)
        slogan = (words.hashtag[acts] > 0) & (shape[acts] != CASELESS)  # Only Arabic writes sentences with hashtags.
        self.acts, self.backdrops = acts[~backdrop & ~slogan], acts[backdrop]
        """Positions of words, as are the rest."""
        # In "Paris after attacks", the act is no noun of Paris.
        self.turns, self.culprits = occasions[~has(words.topic[occasions], cues.CULPRIT)], culprits
        self.venues = rows_where(has(words.topic, cues.VENUE))

    def behind(self, marks: Array, starts: Array, reach: int, floor: Array | int = 0) -> Array:
        """Whether one of the marks is among so many words before each start, in its clause and not before the floor."""
        opening = self._stops[self._stops.searchsorted(starts) - 1]
        return _between(marks, np.maximum(np.maximum(starts - reach, opening), floor), starts)

    def ahead(self, marks: Array, stops: Array, reach: int) -> Array:
        closing = self._stops[self._stops.searchsorted(stops)]
        return _between(marks, stops, np.minimum(stops + reach, closing))

    def struck(self, names: Mentions, floor: Array | int = 0) -> Array:
        """Whether an act that is no backdrop is told near each name."""
        return self.behind(self.acts, names.start, _IN_REACH, floor) | self.ahead(self.acts, names.stop, _CLOSE)

    def recalled(self, names: Mentions, floor: Array | int = 0) -> Array:
        """As in "after the attack in Paris", "since the Paris attacks" and "Paris attacker"."""
        led = self.behind(self.backdrops, names.start, _CLOSE, floor) & ~self.behind(self.acts, names.start, _BESIDE)
        noun = self.ahead(self.backdrops, names.stop, _BESIDE) | self.ahead(self.culprits, names.stop, _BESIDE)
        return led | (noun & ~has(names.cue, cues.AT) & ~self.ahead(self.turns, names.stop, 1))


def _landmarks(names: Mentions, place: Places) -> Array:
    """In "Douma, near Damascus", the larger town is only there to say where the smaller one is."""
    landmark = np.zeros(len(names.start), bool)
    for back in range(1, _CLOSE):
        close = (names.start[back:] - names.stop[:-back] < _CLOSE) & (names.text[back:] == names.text[:-back])
        smaller = place.population[:-back] < place.population[back:] / 3
        landmark[back:] |= close & smaller & (place.country[:-back] == place.country[back:])
    return landmark


def _struck_elsewhere(at: Setting, chosen: Array, areas: Areas, clauses: Clauses) -> Array:
    """By text, whether an act is told of a country or a province that its town among the chosen is not in."""
    country, province = np.zeros((2, at.page.size), int)
    text, town = at.mention.text[chosen], at.place[chosen]
    country[text], province[text] = town.country, town.province
    areas = areas[rows_where(is_among(areas.text, text))]
    apart = (areas.place.area != country[areas.text]) & (areas.place.area != province[areas.text])
    located = has(areas.mention.cue, cues.AT | cues.ACT | cues.AREA_BEFORE | cues.BEARING) & (areas.place.area > 0)
    struck = clauses.struck(areas.mention) & ~clauses.recalled(areas.mention)
    return any_in(areas.text, apart & located & struck, at.page.size)


def choose_scenes(readings: Readings, areas: Areas) -> Array:
    """At most one reading for each text."""
    at, scores = readings.setting, readings.scores()
    sure = rows_where((scores > 0) & ~readings.tied)
    first = firsts(at.mention.text[sure])
    if first.all() and not has(at.page.words.topic, cues.OCCASION | cues.CULPRIT).any():
        return sure
    names, cue, clauses = at.mention[sure], at.cue[sure], Clauses(at.page.words)
    floor = np.append(0, names.stop[:-1])  # What comes before another town is said of that one.
    recalled = clauses.recalled(names, floor)
    venue = clauses.behind(clauses.venues, names.start, _CLOSE, floor) & has(cue, cues.AT) & ~has(cue, cues.ACT)
    struck = clauses.struck(names, floor) & has(cue, cues.PLACING | cues.TOWARDS) & ~(recalled | venue)
    # With no other act to tell of, the backdrop stays: a shooting must not be counted in the town that mourns it.
    superseded = (recalled | venue) & any_in(names.text, struck, at.page.size)[names.text]
    preference = np.minimum(scores[sure], 2) + ((struck | recalled) & ~venue)
    preference += sum(weight * has(cue, kind) for kind, weight in _PREFERRED)
    preference -= 3 * _landmarks(names, at.place[sure]) + 8 * superseded
    best = ranked(names.text, preference)[first]
    if len(backdrops := best[recalled[best]]):
        best = best[~_struck_elsewhere(at, sure[backdrops], areas, clauses)[names.text[best]]]
    return np.asarray(sure[best])
