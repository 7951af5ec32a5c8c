"""What is different about a profile's location field: it is meant to be a place, and is often a joke."""

import re

from tocsin.geo import cues
from tocsin.geo.choice import Reading
from tocsin.geo.places import Place, is_point
from tocsin.geo.words import PUNCTUATION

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


def reweigh(readings: list[Reading], areas: list[Place]) -> None:
    """Favour a name that stands by itself over one inside a phrase."""
    countries = {area.country for area in areas} - {""}
    for reading in readings:
        before, after = reading.setting.previous, reading.setting.after
        reading.evidence = [item for item in reading.evidence if item[0] not in _ONLY_IN_PROSE]
        if before.shape == after.shape == PUNCTUATION:
            reading.evidence.append(("stands by itself", 2.0))
        elif any(reason == "followed by its area" for reason, _ in reading.evidence):
            reading.evidence.append(("the field is for a place", 1.5))
        elif not all(word.shape == PUNCTUATION or word.cue & _FRAME for word in (before, after)):
            reading.evidence.append(("inside a phrase", -1.0))
        if countries and reading.town.country not in countries:
            reading.evidence.append(("in another country than the one named", -3.0))
