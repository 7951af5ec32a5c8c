"""Feed alerts: a source, or an area that is normally busy, has all but stopped."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from tocsin.alerts.gaps import Gap, Rhythm
from tocsin.alerts.history import BASELINE_H, History
from tocsin.alerts.incident import AREA_SILENT, SOURCE_SILENT, Change, Incident, Kind, Severity, Status, make_id
from tocsin.alerts.lifecycle import Step, radius_km
from tocsin.alerts.policy import Namer
from tocsin.geo.grid import Grid
from tocsin.weeks import HOUR_MS

_AREAS = Grid(0.5)
_BUSY_HOURLY = 0.5
_LEARN_EVERY_H = {SOURCE_SILENT: 6, AREA_SILENT: 24}
_LEAST_PAST_H = {SOURCE_SILENT: 3, AREA_SILENT: 48}
_LEAST_GAP_H = {SOURCE_SILENT: 1, AREA_SILENT: 3}


@dataclass(frozen=True)
class _Stream:
    """The posts of one source or, if it has cells, of one area."""

    signal: str
    name: str = ""
    cells: tuple[int, ...] = ()

    def hours(self, history: History, last: int) -> Iterator[tuple[int, int, int]]:
        """Back from `last`: the hour, its posts and the feed's. An area has only the hours that were watched."""
        for hour in range(last, last - BASELINE_H, -1):
            seen = history.activity.get(hour)
            if not self.cells:
                yield hour, seen.volumes.get(self.name, 0) if seen else 0, 1
            elif seen:
                yield hour, sum(map(seen.posts.__getitem__, seen.posts.keys() & self.cells)), sum(seen.volumes.values())

    def is_about(self, incident: Incident) -> bool:
        return not set(self.cells).isdisjoint(incident.cells) if self.cells else incident.place == self.name


def _streams(history: History, signal: str, last: int) -> list[_Stream]:
    past = [history.activity[hour] for hour in range(last - BASELINE_H + 1, last + 1) if hour in history.activity]
    if signal == SOURCE_SILENT:
        return [_Stream(signal, name) for name in sorted({name for seen in past for name in seen.volumes})]
    posts: Counter[int] = Counter()
    for seen in past:
        posts.update(seen.posts)
    areas = defaultdict(list)
    for cell in sorted(posts, key=lambda cell: (-posts[cell], cell)):
        areas[_AREAS.cell(*history.grid.centre(cell))].append(cell)
    busy = (area for area in sorted(areas) if sum(map(posts.__getitem__, areas[area])) >= _BUSY_HOURLY * len(past))
    return [_Stream(signal, str(area), tuple(areas[area])) for area in busy]


class Silence:
    """All that it knows comes from the history, so a restart changes nothing."""

    def __init__(self, history: History, name: Namer) -> None:
        self._history = history
        self._name = name
        self._learnt: dict[str, tuple[int, dict[_Stream, Rhythm]]] = {}

    def _rhythms(self, signal: str, hour: int) -> dict[_Stream, Rhythm]:
        last = hour - hour % _LEARN_EVERY_H[signal] - 1
        if signal not in self._learnt or self._learnt[signal][0] != last:
            rhythms = {}
            for stream in _streams(self._history, signal, last):
                _, posts, feed = np.array(list(stream.hours(self._history, last)), float)[::-1].T
                rhythm = Rhythm.of(posts, feed, _LEAST_PAST_H[signal])
                if rhythm and (not stream.cells or rhythm.hourly >= _BUSY_HOURLY):
                    rhythms[stream] = rhythm
            self._learnt[signal] = last, rhythms
        return self._learnt[signal][1]

    def _begin(self, stream: _Stream, gap: Gap, hour: int) -> Incident:
        incident = Incident(
            id=make_id(Kind.FEED, stream.name, gap.since),
            kind=Kind.FEED,
            signal=stream.signal,
            signals=(stream.signal,),
            place=stream.name,
            severity=Severity.MEDIUM,
            observed=gap.observed,
            expected=gap.expected,
            window_h=hour + 1 - gap.since,
            raised_ms=(hour + 1) * HOUR_MS,
            updated_ms=(hour + 1) * HOUR_MS,
            since_ms=gap.since * HOUR_MS,
            until_ms=(hour + 1) * HOUR_MS,
            surge_hour=hour,
        )
        if not stream.cells:
            return incident
        grid, busiest = self._history.grid, stream.cells[0]
        lat, lon = grid.centre(busiest)
        place, country = self._name(lat, lon)
        located = replace(incident, place=place, country=country, lat=lat, lon=lon, cell=busiest)
        return replace(located, cells=tuple(sorted(stream.cells)), radius_km=radius_km(grid, busiest, stream.cells))

    def _resumed(self, incident: Incident, hour: int) -> bool:
        rhythms = self._rhythms(incident.signal, hour)
        own = _Stream(incident.signal, incident.place, incident.cells)
        stream = next((stream for stream in rhythms if stream.is_about(incident)), own)
        trickle = rhythms[stream].trickle if stream in rhythms else 0
        latest, posts, _ = next(stream.hours(self._history, hour), (0, 0, 0))
        return latest > incident.surge_hour and posts > trickle

    def judge(self, hour: int, ongoing: Sequence[Incident]) -> Iterator[Step]:
        """At the close of an hour, given the feed alerts that are open."""
        silent = []
        for incident in ongoing:
            if self._resumed(incident, hour):
                yield replace(incident, status=Status.CLOSED, until_ms=hour * HOUR_MS), Change.CLOSED
            else:
                silent.append(incident)
        for signal in (SOURCE_SILENT, AREA_SILENT):
            for stream, rhythm in self._rhythms(signal, hour).items():
                if any(map(stream.is_about, silent)):
                    continue
                if gap := rhythm.gap(stream.hours(self._history, hour), _LEAST_GAP_H[signal]):
                    # A dead source takes its areas with it, and one alert says so.
                    explained = any(not other.cells and other.since_ms >= gap.since * HOUR_MS for other in silent)
                    if not (stream.cells and explained):
                        silent.append(self._begin(stream, gap, hour))
                        yield silent[-1], Change.RAISED
