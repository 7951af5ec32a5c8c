"""What is different about a profile's location field: it is meant to be a place, and is often a joke."""

import re

import numpy as np

from tocsin.geo import cues
from tocsin.geo.areas import Areas
from tocsin.geo.choice import Readings
from tocsin.geo.columns import Array, any_in, firsts, has, is_among, pairs, rows_where
from tocsin.geo.evidence import first_of
from tocsin.geo.places import far_apart, is_point

_DECIMAL = re.compile(r"(?<![\d.])(-?\d{1,2}\.\d+)°?\s?([NS]?)(?:\s?[,;]\s*|\s)(-?\d{1,3}\.\d+)°?\s?([EW]?)(?![\w.])")
_MINUTES = re.compile(r"\b([NS]) ?(\d{1,2})°(\d{1,2})'[^EW]{0,12}([EW]) ?(\d{1,3})°(\d{1,2})'")
_LAST_TWO_LETTERS = re.compile(r"(?<=[\s,])[A-Za-z]{2}(?=[\W\d]*$)")
_FRAME = cues.AT | cues.TOWARDS | cues.ORIGIN | cues.TOWN | cues.BEARING | cues.AND | cues.SITE
# People write their profile in any case, and a name there is neither a person's nor a government's.
_ONLY_IN_PROSE = frozenset(
    {"in lower case", "also a personal name", "stands for its government", "a capital beside another state"}
)


def capitalise_state(profile: str) -> str:
    """People also write "Honolulu Hi" and "santa rosa, ca"."""
    return _LAST_TWO_LETTERS.sub(lambda match: match[0].upper(), profile)


def coordinates_in(profile: str) -> tuple[float, float] | None:
    """The point in a string such as "ÜT: 33.51,36.29", "33.5°N, 36.3°E" or "N 33°31' 0'' / E 36°17' 0''"."""
    if match := _DECIMAL.search(profile.replace("−", "-")):
        halves = [(float(match[at]), match[at + 1]) for at in (1, 3)]
    elif match := _MINUTES.search(profile):
        halves = [(int(match[at + 1]) + int(match[at + 2]) / 60, match[at]) for at in (1, 4)]
    else:
        return None
    lat, lon = (-abs(degrees) if side in ("S", "W") else degrees for degrees, side in halves)
    return (lat, lon) if is_point(lat, lon) else None


def reweigh(readings: Readings, areas: Areas) -> Readings:
    """Favour a name that stands by itself over one inside a phrase."""
    at, text = readings.setting, readings.setting.mention.text
    kept = [item for item in readings.evidence if item[0] not in _ONLY_IN_PROSE]
    qualified = next(holds for reason, holds, _ in kept if reason == "followed by its area")
    before, behind = (word.punctuation | has(word.cue, _FRAME) for word in (at.previous, at.after))
    kept += first_of(
        ("stands by itself", at.previous.punctuation & at.after.punctuation, 2.0),
        ("the field is for a place", qualified, 1.5),
        ("inside a phrase", ~(before & behind), -1.0),
    )
    any_country = any_in(areas.text, areas.place.country > 0, at.page.size)[text]
    its_country = is_among(pairs(text, at.place.country), pairs(areas.text, areas.place.country))
    kept.append(("in another country than the one named", any_country & ~its_country, -3.0))
    return readings._replace(evidence=kept)


def choose_homes(readings: Readings) -> Array:
    """The first town of each profile. Someone who lists several could be in any of them."""
    at = readings.setting
    sure = rows_where((readings.scores() > 0) & ~readings.tied)
    text = at.mention.text[sure]
    first, other = at.place[sure[text.searchsorted(text)]], at.place[sure]
    # A far smaller one is more likely a district's name.
    rivalled = any_in(text, (other.population * 10 > first.population) & far_apart(first, other), at.page.size)
    return np.asarray(sure[firsts(text) & ~rivalled[text]])
