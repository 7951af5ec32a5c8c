"""Why a post was placed where it was, in records that print as JSON."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from tocsin.geo.choice import Readings
from tocsin.geo.reader import Verdicts
from tocsin.records import Basis, Location, Unplaced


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


def _names_read(verdicts: Verdicts, readings: Readings, basis: Basis) -> Iterator[NameRead]:
    at, ranking, chosen = readings.setting, readings.ranking, verdicts.towns[0]
    weights = [(reason, holds, np.broadcast_to(weight, holds.shape)) for reason, holds, weight in readings.evidence]
    spelled = at.page.spell(at.mention.stem, at.mention.size)
    for row, (name, score) in enumerate(zip(spelled, readings.scores().tolist(), strict=True)):
        if score <= 0:
            decision = "probably not a town"
        elif readings.tied[row]:
            decision = "namesakes are tied"
        elif chosen < 0:
            decision = "the act is in another area" if basis is Basis.TEXT else "one of several towns"
        else:
            decision = "chosen" if at.place.row[row] == chosen else "another town is more likely the scene"
        evidence = {reason: round(float(weight[row]), 2) for reason, holds, weight in weights if holds[row]}
        candidates = []
        for rank in range(*ranking.name.searchsorted((row, row + 1))):
            town, merit = verdicts.names.place(int(ranking.town.place.row[rank])), round(float(ranking.merit[rank]), 2)
            candidates.append(Candidate(town.name, town.area, town.population, town.lat, town.lon, merit))
        yield NameRead(name, decision, round(score, 2), evidence, candidates)


def describe(basis: Basis, result: Location | Unplaced, verdicts: Verdicts | None) -> Step:
    """The verdicts are those on a batch of one."""
    if verdicts is None:
        return Step(basis, result)
    areas = list(dict.fromkeys(area.name for area in verdicts.areas_named()[0]))
    return Step(
        basis, result, areas, list(_names_read(verdicts, verdicts.readings, basis)) if verdicts.readings else []
    )
