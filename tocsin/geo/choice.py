"""Deciding which namesake each name in a text means."""

from msgspec import Struct

from tocsin.geo import cues
from tocsin.geo.evidence import Evidence, gather, names_an_area
from tocsin.geo.gazetteer import ADJECTIVE, CODE, SOUND
from tocsin.geo.lexicon import COMMON, Lexicon
from tocsin.geo.mentions import Mention
from tocsin.geo.names import Sense
from tocsin.geo.places import Kind, Place, distance_km
from tocsin.geo.words import CAPITALS, COMMA, LOWER, Word

Hints = tuple[tuple[str, float], ...]
"""Prominence to add to the towns of a country or a province, by its code."""

IN_PROVINCE, IN_COUNTRY = 2.0, 1.25
_TIE = 0.15
_SAME_PLACE_KM = 25
_NEUTRAL_PROMINENCE, _TOP_PROMINENCE = 5.3, 7.0


class Reading(Struct, gc=False):
    """One name, read as a town."""

    mention: Mention
    ranking: list[tuple[float, Sense]]
    """Its namesakes with the likeliest first, by prominence in this text."""
    evidence: list[Evidence]
    tied: bool

    @property
    def town(self) -> Place:
        return self.ranking[0][1].place

    @property
    def score(self) -> float:
        return sum([weight for _, weight in self.evidence])


def far_apart(one: Place, other: Place) -> bool:
    return distance_km(one.lat, one.lon, other.lat, other.lon) > _SAME_PLACE_KM


def _areas_meant(words: list[Word], mention: Mention, called_one: bool) -> list[Sense]:
    meaning = mention.meaning
    if called_one:
        return meaning.areas[:3] or meaning.towns[:1]
    # IN and OR are states only after a comma, and turkey is a bird.
    coded = words[mention.start - 1] is COMMA
    if words[mention.start].shape == LOWER and meaning.language == "en" and meaning.senses & COMMON:
        return []
    rivals = [sense for sense in meaning.areas[:3] if sense.prominence > meaning.areas[0].prominence - 1]
    return [sense for sense in rivals if meaning.passes_for(sense) or (coded and sense.form & CODE)]


def _qualified(words: list[Word], mention: Mention, following: Mention | None) -> list[Sense]:
    """The namesakes inside an area that is named right after them: "Tripoli, Lebanon"."""
    comma = words[mention.stop] is COMMA
    if not following or following.start != mention.stop + comma or following.cue & cues.AND:
        return []
    if mention.meaning.is_area and not (
        comma and following.meaning.areas and following.meaning.areas[0].place.province
    ):
        return []  # "Lebanon, PA" is a town, but "Palestine, America" is a list.
    unsure = ADJECTIVE | (CODE if not comma and words[mention.start].shape == CAPITALS else 0)
    inside = {sense.place.area for sense in following.meaning.areas if not sense.form & unsure}
    return [sense for sense in mention.meaning.towns if sense.place.province in inside or sense.place.country in inside]


def lend_support(support: dict[str, float], place: Place, share: float = 1) -> None:
    """Count the towns of this place's country, and more so of its province, as more prominent."""
    for code, weight in ((place.country, IN_COUNTRY), (place.province, IN_PROVINCE)):
        if code:
            support[code] = max(support.get(code, 0), weight * share)


def read_names(
    words: list[Word], mentions: list[Mention], lexicon: Lexicon, hints: Hints
) -> tuple[list[Reading], list[Place]]:
    """The names that may be towns, and the areas that are named."""
    areas: list[Sense] = []
    coarse: list[Place] = []
    towns: list[tuple[Mention, list[Sense]]] = []
    provinces = [mention.meaning for mention in mentions if names_an_area(words, mention)]
    called = set(map(id, provinces))
    qualified: list[Sense] = []
    for mention, following in zip(mentions, [*mentions[1:], None], strict=False):
        # "#حلب" under a post about "ريف حلب" is the province again.
        called_one = id(mention.meaning) in called and (
            words[mention.start].hashtag > 0 or names_an_area(words, mention)
        )
        qualifies, qualified = bool(qualified), _qualified(words, mention, following)
        if not called_one and (qualified or not (qualifies or mention.meaning.is_area)):
            towns.append((mention, qualified))
        else:
            meant = _areas_meant(words, mention, called_one or qualifies)
            areas += meant
            coarse += (sense.place for sense in meant if called_one or not sense.form & ADJECTIVE)

    named: dict[str, float] = {}
    for sense in areas:
        # English names the United States and Britain too often for that to say much.
        lend_support(named, sense.place, 0.4 if sense.place.country in ("US", "GB") and not sense.place.province else 1)
    support = dict(hints) | named
    # Well-known towns vouch for their neighbours. A few are enough, and keep a long text linear.
    anchors = [
        m.meaning
        for m, _ in towns
        if m.meaning.towns[0].prominence > 5.3
        and not m.meaning.senses & COMMON
        and m.meaning.excess(m.meaning.towns[0]) < 0.7
    ][:6]
    states = {sense.place.country for sense in areas if sense.place.kind is Kind.COUNTRY}
    states.update(meaning.towns[0].place.country for meaning in anchors if meaning.towns[0].place.capital)

    coded = {
        m.start
        for m in mentions
        if m.meaning.areas and m.meaning.areas[0].form & CODE and m.meaning.areas[0].place.province
    }
    readings = []
    for mention, qualified in towns:
        near = dict(support)
        for anchor in anchors:
            if anchor is not mention.meaning:
                lend_support(near, anchor.towns[0].place, 0.5)
        ranking = [
            (sense.prominence + max(near.get(sense.place.province, 0), near.get(sense.place.country, 0)), sense)
            for sense in qualified or mention.meaning.towns
        ]
        ranking.sort(key=lambda pair: -pair[0])
        rank, best = ranking[0]
        evidence = gather(words, mention, best, bool(states - {best.place.country}), lexicon)
        evidence.append(("prominence", min(best.prominence, _TOP_PROMINENCE) - _NEUTRAL_PROMINENCE))
        if rank > best.prominence and best.prominence < _TOP_PROMINENCE:
            lift = min(0.7 * (rank - best.prominence), _TOP_PROMINENCE - best.prominence)
            evidence.append(("other places point to it", lift))
        if best.form & SOUND:
            vouched = rank > best.prominence or mention.cue & cues.TOWN
            evidence.append(("only sounds like it", -0.5 if vouched else -1.5 if best.prominence > 5 else -2.5))
        if qualified:
            evidence.append(("followed by its area", 3.0 if words[mention.stop] is COMMA else 1.0))
        elif words[mention.stop] is COMMA and mention.stop + 1 in coded:
            evidence.append(("not in the state that follows", -3.0))
        elif named and rank == best.prominence < 5:
            evidence.append(("outside the areas named", -1.0))
        tied = any(rank - other < _TIE and far_apart(sense.place, best.place) for other, sense in ranking[1:4])
        readings.append(Reading(mention, ranking, evidence, tied))
    return readings, coarse
