"""Deciding which namesake each name in a text means, and how likely it is to mean a town at all."""

from collections.abc import Iterator
from operator import itemgetter

from msgspec import Struct

from tocsin.geo import cues, evidence, lookalikes
from tocsin.geo.areas import Sorting, TownMention
from tocsin.geo.evidence import Evidence, Setting
from tocsin.geo.gazetteer import SOUND
from tocsin.geo.lexicon import COMMON, Lexicon
from tocsin.geo.names import NEUTRAL_PROMINENCE, Meaning, Sense
from tocsin.geo.places import Kind, Place, distance_km
from tocsin.geo.words import COMMA, Word

Hints = tuple[tuple[str, float], ...]
"""Prominence to add to the towns of a country or a province, by its code."""

_IN_PROVINCE, _IN_COUNTRY = 2.0, 1.25
_TIE = 0.15
_SAME_PLACE_KM = 25
_TOP_PROMINENCE = 7.0
# A few are enough, and keep a long text linear.
_MOST_LANDMARKS = 6


class Reading(Struct, gc=False):
    """One name, read as a town."""

    setting: Setting
    ranking: list[tuple[float, Sense]]
    """Its namesakes with the likeliest first, by prominence in this text."""
    evidence: list[Evidence]
    tied: bool

    @property
    def town(self) -> Place:
        return self.setting.town.place

    @property
    def score(self) -> float:
        return sum([weight for _, weight in self.evidence])


def far_apart(one: Place, other: Place) -> bool:
    return distance_km(one.lat, one.lon, other.lat, other.lon) > _SAME_PLACE_KM


def lend_support(support: dict[str, float], place: Place, share: float = 1) -> None:
    """Count the towns of this place's country, and more so of its province, as more prominent."""
    for code, weight in ((place.country, _IN_COUNTRY * share), (place.province, _IN_PROVINCE * share)):
        if code and weight > support.get(code, 0):
            support[code] = weight


def _is_landmark(meaning: Meaning) -> bool:
    """Well known and unmistakable enough to vouch for its neighbours."""
    town = meaning.towns[0]
    return town.prominence > NEUTRAL_PROMINENCE and not meaning.senses & COMMON and meaning.excess(town) < 0.7


def _geography(at: Setting, name: TownMention, support: float, areas_named: bool) -> Iterator[Evidence]:
    prominence = min(at.town.prominence - at.town.edge, _TOP_PROMINENCE)
    yield "prominence", prominence - NEUTRAL_PROMINENCE
    if lift := min(0.7 * support, _TOP_PROMINENCE - prominence):
        yield "other places point to it", lift
    if at.town.form & SOUND:
        vouched = support or at.mention.cue & cues.TOWN
        yield "only sounds like it", -0.5 if vouched else -1.5 if prominence > 5 else -2.5
    if name.inside:
        yield "followed by its area", 4.0 if at.after is COMMA else 1.0
    elif name.contradicted:
        yield "not in the state that follows", -3.0
    elif areas_named and not support and prominence < 5:
        yield "outside the areas named", -1.0


def _rank(namesakes: list[Sense], support: dict[str, float]) -> list[tuple[float, Sense]]:
    """Namesakes come in order of prominence, which only support can change."""
    ranking = []
    for sense in namesakes:
        rank, place = sense.prominence, sense.place
        if place.country in support or place.province in support:
            rank += max(support.get(place.province, 0), support.get(place.country, 0))
        ranking.append((rank, sense))
    if support:
        ranking.sort(key=itemgetter(0), reverse=True)
    return ranking


def _is_tied(ranking: list[tuple[float, Sense]]) -> bool:
    rank, best = ranking[0]
    return any(rank - other < _TIE and far_apart(sense.place, best.place) for other, sense in ranking[1:4])


def read_towns(words: list[Word], sorting: Sorting, lexicon: Lexicon, hints: Hints) -> list[Reading]:
    support = dict(hints)
    states: set[str] = set()
    areas_named = False
    for area in sorting.alluded:
        # The United States and Britain are named too often for that to say much.
        lend_support(support, area, 0.4 if area.area in ("US", "GB") else 1)
        areas_named |= bool(area.country)
        if area.kind is Kind.COUNTRY:
            states.add(area.country)
    landmarks = [name.mention.meaning for name in sorting.towns if _is_landmark(name.mention.meaning)][:_MOST_LANDMARKS]
    for landmark in landmarks:
        if landmark.towns[0].place.capital:
            states.add(landmark.towns[0].place.country)
    readings = []
    for name in sorting.towns:
        near = dict(support)
        for landmark in landmarks:
            if landmark.key != name.mention.meaning.key:
                lend_support(near, landmark.towns[0].place, 0.5)
        ranking = _rank(name.inside or name.mention.meaning.towns, near)
        rank, best = ranking[0]
        at = Setting(words, name.mention, best)
        found = [
            *_geography(at, name, rank - best.prominence, areas_named),
            *evidence.introduction(at),
            *evidence.lack_of_introduction(at, lexicon),
            *evidence.writing(at),
            *lookalikes.frequent_word(at),
            *lookalikes.dictionary_word(at),
            *lookalikes.longer_name(at, lexicon),
            *lookalikes.modifier(at),
            *lookalikes.government(at, len(states) > (best.place.country in states)),
        ]
        readings.append(Reading(at, ranking, found, len(ranking) > 1 and _is_tied(ranking)))
    return readings
