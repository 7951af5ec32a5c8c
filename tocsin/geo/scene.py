"""Which of the towns in a post is where the thing happened."""

import numpy as np

from tocsin.geo import cues
from tocsin.geo.choice import Readings
from tocsin.geo.columns import Array, has, rank_within, ranked, rows_where

_SCENE = (
    (cues.ACT, 2.0),
    (cues.AT | cues.TOWN, 2.0),
    (cues.SITE | cues.BEARING | cues.TOWARDS, 1.0),
    (cues.ORIGIN, -1.0),
)
_NEIGHBOURS = 3


def choose_scenes(readings: Readings) -> Array:
    """At most one reading for each text."""
    at, scores = readings.setting, readings.scores()
    sure = rows_where((scores > 0) & ~readings.tied)
    mention, place, cue = at.mention[sure], at.place[sure], at.cue[sure]
    preference = np.minimum(scores[sure], 2) + sum(weight * has(cue, kind) for kind, weight in _SCENE)
    # "Douma, near Damascus": the larger town is only there to say where the smaller one is.
    landmark = np.zeros(len(sure), bool)
    for back in range(1, _NEIGHBOURS + 1):
        close = (mention.start[back:] - mention.stop[:-back] <= _NEIGHBOURS) & (
            mention.text[back:] == mention.text[:-back]
        )
        smaller = place.population[:-back] < place.population[back:] / 3
        landmark[back:] |= close & smaller & (place.country[:-back] == place.country[back:])
    return np.asarray(sure[ranked(mention.text, preference - 3 * landmark)[rank_within(mention.text) == 0]])
