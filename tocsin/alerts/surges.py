"""The unusual places of one hour."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import attrgetter

from tocsin.alerts.budget import Episode, Spending, chance_bar, lowest, rise
from tocsin.alerts.history import History
from tocsin.alerts.incident import Severity
from tocsin.alerts.policy import Topic
from tocsin.alerts.reading import Reading
from tocsin.geo.grid import Grid
from tocsin.geo.places import KM_PER_DEGREE, distance_km

REPEAT_H = 48
"""A surge this soon after another at the same place belongs with it."""
_SAME_PLACE_KM = 15

Reader = Callable[[History, int, str, int, float], Iterable[Reading]]


def same_place(grid: Grid, one: int, other: int) -> bool:
    """A city with its suburbs and airport, or on a coarse grid a cell with its neighbours."""
    return distance_km(*grid.centre(one), *grid.centre(other)) <= max(
        _SAME_PLACE_KM, 1.5 * grid.cell_deg * KM_PER_DEGREE
    )


@dataclass(frozen=True)
class Surge:
    """Readings of one place that chance does not explain, the most surprising first."""

    topic: Topic
    hour: int
    cell: int
    readings: list[Reading]
    bar: float

    @property
    def alarming(self) -> bool:
        """Enough to raise an alert. Less than that only keeps one going."""
        # No budget hides so many voices within one hour.
        sudden = any(reading.window_h == 1 and reading.severity is not Severity.LOW for reading in self.readings)
        return sudden or self.readings[0].surprise >= self.bar

    @property
    def height(self) -> Reading:
        return max(self.readings, key=lambda reading: reading.severity.rank)

    @property
    def signals(self) -> set[str]:
        """Those that are alarming by themselves, or that most of its voices carry."""
        voices = self.readings[0].voices
        carried = Counter(signal for post in voices for signal in post.flag.signals if signal in self.topic.signals)
        alarming = {reading.signal for reading in self.readings if reading.surprise >= self.bar}
        return alarming | {signal for signal, count in carried.items() if 2 * count > len(voices)}


def surges(
    history: History, topic: Topic, spending: Spending, hour: int, cells: Iterable[int], read: Reader
) -> list[Surge]:
    found = [
        reading
        for cell in sorted(cells)
        for signal in topic.signals
        for reading in read(history, cell, signal, hour, lowest(topic.per_week))
    ]
    if not found:
        return []
    by_chance = chance_bar(history, topic.signals, hour, topic.per_week)
    bar, grid = by_chance + rise(spending, hour, topic.per_week), history.grid
    merged: list[Surge] = []
    for reading in sorted(found, key=attrgetter("surprise"), reverse=True):
        if reading.surprise >= by_chance:
            [(cell, _)] = Counter(post.flag.cell for post in reading.voices).most_common(1)
            near = (surge for surge in merged if same_place(grid, surge.cell, cell))
            if surge := next(near, None):
                surge.readings.append(reading)
            else:
                merged.append(Surge(topic, hour, cell, [reading], bar))
    return merged


def spend(spending: Spending, grid: Grid, surge: Surge) -> None:
    """Record a closed hour's surge. Recording it again changes nothing."""
    for past in spending.episodes:
        if surge.hour - past.last <= REPEAT_H and same_place(grid, past.cell, surge.cell):
            past.last = max(past.last, surge.hour)
            return
    if surge.alarming:
        spending.episodes.append(Episode(surge.cell, surge.hour, surge.hour))
