"""Deciding what each name in a text means, and which town the text is about."""

from collections.abc import Mapping

from msgspec import Struct

from tocsin.geo.evidence import WEIGHTS, frequency, gather, names_an_area
from tocsin.geo.gazetteer import ADJECTIVE, CODE
from tocsin.geo.lexicon import Lexicon
from tocsin.geo.mentions import Mention
from tocsin.geo.names import Sense
from tocsin.geo.places import Kind, Place, distance_km
from tocsin.geo.words import COMMA, LOWER, Word

Hints = Mapping[str, float]
"""Prominence to add to the towns of a country or province, by its code."""

_TIE = 0.15
_SAME_PLACE_KM = 25


class Reading(Struct, gc=False):
    """One name, read as a town."""

    mention: Mention
    ranking: list[tuple[float, Sense]]
    evidence: dict[str, float]
    score: float
    tied: bool

    @property
    def town(self) -> Place:
        return self.ranking[0][1].place


class Verdict(Struct, gc=False):
    readings: list[Reading]
    areas: dict[str, float]
    coarse: bool
    """Whether a country or a province is named."""
    town: Place | None


def _support(place: Place, areas: Hints, others: list[Place]) -> float:
    support = max(areas.get(place.province, 0), areas.get(place.country, 0))
    for other in others:
        if other.country == place.country:
            support = max(support, 1.5 if other.province == place.province else 0.7)
    return support


def _far_apart(one: Place, other: Place) -> bool:
    return distance_km(one.lat, one.lon, other.lat, other.lon) > _SAME_PLACE_KM


def choose(words: list[Word], mentions: list[Mention], lexicon: Lexicon, hints: Hints, bonus: float) -> Verdict:
    areas = dict(hints)
    coarse = False
    towns = []
    for mention in mentions:
        meaning = mention.meaning
        called_area = names_an_area(words, mention)
        if called_area or meaning.is_area:
            for sense in meaning.areas or meaning.towns[:1]:
                if sense.form & CODE and sense.place.kind is Kind.PROVINCE:
                    continue
                if sense.form & ADJECTIVE or words[mention.start].shape != LOWER:
                    areas[sense.place.area] = 1.5 if sense.place.province else 1.0
                    areas.setdefault(sense.place.country, 0.7)
                    coarse |= called_area or not sense.form & ADJECTIVE
        if meaning.towns and not called_area:
            towns.append(mention)
    readings = []
    starts = {mention.start: mention for mention in mentions}
    anchors = [m for m in towns if m.meaning.towns[0].prominence > 5.5 and words[m.start].shape != LOWER][:8]
    qualifier = None
    for mention in towns:
        if mention is qualifier:
            continue
        following = starts.get(mention.stop + (words[mention.stop] is COMMA))
        inside = {s.place.area for s in following.meaning.areas if not s.form & ADJECTIVE} if following else set()
        qualified = [s for s in mention.meaning.towns if s.place.province in inside or s.place.country in inside]
        if qualified:
            qualifier = following
        elif mention.meaning.is_area:
            continue
        others = [m.meaning.towns[0].place for m in anchors if m.key != mention.key and not m.meaning.is_area]
        ranking = [
            (sense.prominence + (3 if qualified else _support(sense.place, areas, others)), sense)
            for sense in qualified or mention.meaning.towns
        ]
        ranking.sort(key=lambda pair: -pair[0])
        rank, best = ranking[0]
        evidence = {name: WEIGHTS[name] for name in gather(words, mention, lexicon)}
        evidence["prominence"] = min(rank, 7) - 5.3 + bonus
        evidence["frequent word"] = -1.2 * max(0, frequency(words, mention, lexicon) - (best.prominence - 2.2))
        tied = any(rank - other < _TIE and _far_apart(sense.place, best.place) for other, sense in ranking[1:3])
        readings.append(Reading(mention, ranking, evidence, sum(evidence.values()), tied))
    sure = [reading for reading in readings if reading.score > 0 and not reading.tied]
    return Verdict(readings, areas, coarse, max(sure, key=lambda reading: reading.score).town if sure else None)
