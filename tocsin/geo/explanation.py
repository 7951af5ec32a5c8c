"""Why a post was placed where it was, in records that print as JSON."""

from msgspec import Struct

from tocsin.geo.reader import Verdict
from tocsin.records import Basis, Location, Unplaced

_CANDIDATES_SHOWN = 5


class Candidate(Struct):
    place: str
    province: str
    population: int
    lat: float
    lon: float
    prominence: float


class NameRead(Struct):
    name: str
    """In folded spelling."""
    decision: str
    score: float
    evidence: dict[str, float]
    candidates: list[Candidate]
    """The likeliest namesakes first. The score and evidence are those of the first."""


class Step(Struct):
    basis: Basis
    result: Location | Unplaced
    areas: list[str] = []
    names: list[NameRead] = []


class Explanation(Struct):
    result: Location | Unplaced
    steps: list[Step]
    """Each basis tried, in order, up to the one that placed the post."""


def describe(basis: Basis, result: Location | Unplaced, verdict: Verdict | None) -> Step:
    if verdict is None:
        return Step(basis, result)
    names = []
    for reading in verdict.readings:
        if reading.score <= 0:
            decision = "probably not a town"
        elif reading.tied:
            decision = "namesakes are tied"
        elif verdict.town is None:
            decision = "one of several towns"
        else:
            decision = "chosen" if reading.town == verdict.town else "another town is more likely the scene"
        name = " ".join(word.key for word in reading.setting.name)
        evidence = {reason: round(weight, 2) for reason, weight in reading.evidence}
        ranked = [(rank, sense.place) for rank, sense in reading.ranking[:_CANDIDATES_SHOWN]]
        candidates = [Candidate(t.name, t.area, t.population, t.lat, t.lon, round(rank, 2)) for rank, t in ranked]
        names.append(NameRead(name, decision, round(reading.score, 2), evidence, candidates))
    return Step(basis, result, list(dict.fromkeys(area.name for area in verdict.areas)), names)
