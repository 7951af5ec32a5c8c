"""What is counted for a cell in a week, and where each count sits in its stored list."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from tocsin.records import SCORE_DIGITS

SCALE: int = 10**SCORE_DIGITS

POSTS, AUTHORS = range(2)
SCORE_SUM, FLAGGED, FLAGGED_AUTHORS, FLAGGED_WORDINGS = range(4)

STATISTICS = ("mean", "flagged", "voices")


def position(signal: int, counter: int = 0) -> int:
    return 2 + 4 * signal + counter


class SignalCounts(Struct, frozen=True, gc=False):
    mean: float
    flagged: int
    voices: int
    """The smaller of distinct authors and distinct wordings among the flagged posts."""


class CellWeek(Struct, frozen=True, gc=False):
    week: str
    cell: int
    posts: int
    authors: int
    signals: dict[str, SignalCounts]

    @classmethod
    def from_counters(cls, week: str, cell: int, signals: Iterable[str], counters: Sequence[int]) -> "CellWeek":
        posts = counters[POSTS]
        counts = {}
        for index, signal in enumerate(signals):
            own = counters[position(index) : position(index + 1)]
            mean = round(own[SCORE_SUM] / posts) / SCALE
            counts[signal] = SignalCounts(mean, own[FLAGGED], min(own[FLAGGED_AUTHORS], own[FLAGGED_WORDINGS]))
        return cls(week, cell, posts, counters[AUTHORS], counts)

    def measures(self, signals: Iterable[str]) -> list[float | None]:
        """In the order of `measure_names`. A signal that this week's model lacks is None, never zero."""
        values: list[float | None] = [self.posts, self.authors]
        for signal in signals:
            values += [getattr(self.signals.get(signal), statistic, None) for statistic in STATISTICS]
        return values


def measure_names(signals: Iterable[str]) -> list[str]:
    """The columns of `cells` and the first channels of an export."""
    statistics = (f"{signal}_{statistic}" for signal in signals for statistic in STATISTICS)
    return ["posts", "authors", *statistics]
