"""A place's history against what the detector expected of it."""

from msgspec import Struct
from scipy.stats import nbinom

from tocsin.alerts.counting import WINDOWS_H
from tocsin.alerts.history import SPAN_H, History
from tocsin.alerts.reading import weigh
from tocsin.alerts.voices import ECHO_H, voices
from tocsin.errors import InputError
from tocsin.store.store import Store
from tocsin.weeks import HOUR_MS

MAX_POINTS = 400
_BAND = 0.005, 0.995


class Point(Struct, frozen=True):
    """A window. `voices` is None if no source covered it, which is not calm, and the rest if it has too little past."""

    start_ms: int
    voices: int | None = None
    expected: float | None = None
    low: int | None = None
    high: int | None = None
    """Chance stays between these in 99 windows of 100."""


def series(store: Store, cell: int, signal: str, first_ms: int, last_ms: int, window_h: int) -> list[Point]:
    """For a cell and its neighbours, in windows of which the last ends with `last_ms`."""
    if window_h not in WINDOWS_H:
        raise InputError(f"A window of {window_h} hours is not one that is watched. Choose from {WINDOWS_H}.")
    ends = range(last_ms // HOUR_MS, first_ms // HOUR_MS - 1, -window_h)[::-1]
    if len(ends) > MAX_POINTS:
        raise InputError(f"A series may have {MAX_POINTS:,} points. Choose a shorter period or a longer window.")
    if not ends:
        return []
    history, points = History(store.grid(), [signal], cell), []
    history.read(store, range(ends[0] - SPAN_H, ends[-1] + 1))
    for end in ends:
        start_ms = (start := end + 1 - window_h) * HOUR_MS
        if reading := weigh(history, cell, signal, end, window_h):
            mean, dispersion = reading.expected.mean, reading.expected.dispersion
            low, high = map(int, nbinom.ppf(_BAND, mean / (dispersion - 1), 1 / dispersion))
            points.append(Point(start_ms, len(reading.voices), round(mean, 3), low, high))
        elif history.volumes("", signal, start, end).any():
            posts = history.posts(history.around(cell), start - ECHO_H, end, {signal})
            points.append(Point(start_ms, sum(window == 0 for window, _ in voices(posts, start, window_h))))
        else:
            points.append(Point(start_ms))
    return points
