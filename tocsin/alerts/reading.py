"""One place, signal and window, against that place's past."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from tocsin.alerts.counting import MIN_VOICES, PRIOR_VOICES, WINDOWS_H, Expectation, expect
from tocsin.alerts.history import BASELINE_H, History
from tocsin.alerts.incident import Severity
from tocsin.alerts.voices import ECHO_H, Heard, voices
from tocsin.weeks import WEEK_HOURS

_CREEP_VOICES = 14
_CREEP_RATIO = 2.5
# The voices that each severity needs, and how many times the expected they must be.
_SEVERITIES = (Severity.HIGH, 25, 10), (Severity.MEDIUM, 8, 5)


class Reading(Struct, frozen=True):
    signal: str
    window_h: int
    voices: list[Heard]
    expected: Expectation
    usual: float
    """The place's voices for each post of the whole feed, before the window."""
    typical_score: float

    @property
    def weight(self) -> float:
        """How many of its voices are right, if scores are chances. A sealed week has none: its posts count in full."""
        scores = [post.flag.scores[self.signal] if post.flag.key else 1 for post in self.voices]
        # A model misreads all the posts about one story alike, so many doubtful ones do not add up to a clear one.
        return sum(scores) - (max(scores, default=1) < self.typical_score)

    @property
    def surprise(self) -> float:
        return self.expected.surprise(self.weight, self.window_h)

    @property
    def severity(self) -> Severity:
        met = (name for name, least, times in _SEVERITIES if len(self.voices) >= max(least, times * self.expected.mean))
        return next(met, Severity.LOW)


def weigh(history: History, cell: int, signal: str, hour: int, window_h: int) -> Reading | None:
    """A cell and its neighbours in the window that ends with `hour`, or None if no source can tell."""
    start = hour - window_h + 1
    posts = history.posts(history.around(cell), start - ECHO_H, hour, {signal})
    now = [post for window, post in voices(posts, start, window_h) if window == 0]
    own = Counter(post.flag.source for post in now)
    # Past windows follow the clock, so that each day's are counted only once.
    last = start - start % min(window_h, 24) - 1
    first = last + 1 - BASELINE_H
    heard, current, rows = history.voices(cell, signal, window_h, first, last), {}, []
    for source in sorted({*heard, *own}) or [""]:
        past, present = history.volumes(source, signal, first, last), history.volumes(source, signal, start, hour)
        covered, watched = np.count_nonzero(present) or bool(own[source]), past > 0
        if covered and (watched.sum() >= window_h or window_h == 1):
            # The yardstick is the rest of the feed, so that a burst cannot excuse itself by its own volume.
            spoken = heard.get(source, 0) * watched
            rest = np.maximum(past - spoken, watched)
            # A lull lowers nothing: its hour may be incomplete.
            current[source] = max(present.sum() - own[source], rest.sum() / max(watched.sum(), 1) * covered, 1)
            rows.append((spoken, rest))
    if not rows:
        return None
    counts, volumes = np.array(rows, float).reshape(len(rows), 2, -1, window_h).sum(axis=3)[..., ::-1].swapaxes(0, 1)
    feed = history.volumes("", signal, first, last).sum() or sum(current.values())
    expected = expect(counts, volumes, np.array([*current.values()], float), window_h)
    now = [post for post in now if post.flag.source in current]
    usual = float((counts.sum() + PRIOR_VOICES) / feed)
    return Reading(signal, window_h, now, expected, usual, history.typical_score(signal, hour // 24))


def readings(history: History, cell: int, signal: str, hour: int, least: float) -> Iterator[Reading]:
    """Each window that has enough voices and at least that surprise, if `hour` added a voice."""
    recent = history.posts(history.around(cell), hour - max(WINDOWS_H), hour, {signal})
    if len(recent) < MIN_VOICES or recent[-1].hour != hour:
        return
    for window_h in WINDOWS_H:
        if recent[-MIN_VOICES].hour > hour - window_h:
            reading = weigh(history, cell, signal, hour, window_h)
            enough = reading and reading.weight >= MIN_VOICES - 0.5 and reading.voices[-1].hour == hour
            if reading and enough and reading.surprise >= least:
                yield reading


def creeping(history: History, cell: int, signal: str, hour: int, least: float) -> Iterator[Reading]:
    """The week that ends with `hour`, if it is far above the month before though no day of it need stand out."""
    posts = history.posts(history.around(cell), hour - WEEK_HOURS + 1, hour, {signal})
    if len(posts) < _CREEP_VOICES or not (reading := weigh(history, cell, signal, hour, WEEK_HOURS)):
        return
    # An attack and its aftermath are not a trend.
    rising = 2 * sum(post.hour > hour - WEEK_HOURS // 2 for post in reading.voices) >= len(reading.voices)
    busiest = Counter(post.hour // 24 for post in reading.voices).most_common(2)
    steady = (len(reading.voices) - sum(count for _, count in busiest)) * 7 / 5
    usual = reading.usual * history.volumes("", signal, hour - WEEK_HOURS + 1, hour).sum()
    if rising and steady >= max(_CREEP_VOICES, _CREEP_RATIO * usual) and reading.surprise >= least:
        yield reading
