"""One place, signal and window, against that place's past."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from tocsin.alerts.counting import MIN_VOICES, PRIOR_VOICES, WINDOWS_H, Expectation, expect
from tocsin.alerts.history import BASELINE_H, History
from tocsin.alerts.incident import Severity
from tocsin.alerts.voices import Heard, voices

# The voices that each severity needs, and how many times the expected they must be.
_SEVERITIES = (Severity.HIGH, 25, 10), (Severity.MEDIUM, 8, 5)


class Reading(Struct, frozen=True):
    signal: str
    window_h: int
    voices: list[Heard]
    expected: Expectation
    usual: float
    """The place's voices for each post of the whole feed, before the window."""

    @property
    def surprise(self) -> float:
        return self.expected.surprise(len(self.voices), self.window_h)

    @property
    def severity(self) -> Severity:
        met = (name for name, least, times in _SEVERITIES if len(self.voices) >= max(least, times * self.expected.mean))
        return next(met, Severity.LOW)


def flagged_for(signal: str, posts: Sequence[Heard]) -> list[Heard]:
    return [post for post in posts if signal in post.flag.signals]


def weigh(history: History, posts: Sequence[Heard], signal: str, hour: int, window_h: int) -> Reading | None:
    """The window that ends with `hour`, or None if no source can tell. `posts` are the place's, for that signal."""
    start = hour - window_h + 1
    posts = [post for post in posts if start - BASELINE_H <= post.hour <= hour]
    counted = list(voices(posts, start, window_h))
    sources, pasts, currents = [], [], []
    for source in sorted({post.flag.source for _, post in counted}) or [""]:
        hourly = history.volumes(source, signal, start - BASELINE_H, hour)
        past, present = hourly[:BASELINE_H], hourly[BASELINE_H:]
        own = sum(post.hour >= start and post.flag.source == source for post in posts)
        covered, watched = np.count_nonzero(present) or bool(own), np.count_nonzero(past)
        if covered and (watched >= window_h or window_h == 1):
            # A burst must not excuse itself by its own volume. A lull lowers nothing: its hour may be incomplete.
            currents.append(max(present.sum() - own, past.sum() / max(watched, 1) * covered, 1))
            sources.append(source)
            pasts.append(past)
    if not sources:
        return None
    counts, now = np.zeros((len(sources), BASELINE_H // window_h)), []
    for window, post in counted:
        if post.flag.source in sources:
            row = sources.index(post.flag.source)
            if window == 0:
                now.append(post)
            elif pasts[row][post.hour - start]:
                counts[row, -1 - window] += 1
    volumes = np.array(pasts)[:, ::-1].reshape(len(sources), -1, window_h).sum(axis=2)
    feed = history.volumes("", signal, start - BASELINE_H, start - 1).sum() or sum(currents)
    expected = expect(counts, volumes, np.array(currents, float), window_h)
    return Reading(signal, window_h, now, expected, float((counts.sum() + PRIOR_VOICES) / feed))


def readings(history: History, cell: int, signal: str, hour: int) -> Iterator[Reading]:
    """For a cell and its neighbours: each window with enough voices, if `hour` added one."""
    cells = history.around(cell)
    recent = flagged_for(signal, history.posts(cells, hour - max(WINDOWS_H), hour))
    if len(recent) < MIN_VOICES or recent[-1].hour != hour:
        return
    posts = flagged_for(signal, history.posts(cells, hour - max(WINDOWS_H) - BASELINE_H, hour))
    for window_h in WINDOWS_H:
        if recent[-MIN_VOICES].hour > hour - window_h:
            reading = weigh(history, posts, signal, hour, window_h)
            if reading and len(reading.voices) >= MIN_VOICES and reading.voices[-1].hour == hour:
                yield reading
