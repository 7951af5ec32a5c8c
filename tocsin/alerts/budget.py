"""From a budget of alerts a week to the surprise that an alert needs."""

from collections.abc import Sequence
from math import ceil, log10

import numpy as np
from msgspec import Struct
from scipy.optimize import brentq

from tocsin.alerts.counting import MIN_CLUMPING, MIN_VOICES, PRIOR_VOICES, WINDOWS_H, Array, chance
from tocsin.alerts.history import BASELINE_H, History
from tocsin.weeks import WEEK_HOURS

_CHANCE_SHARE = 0.5
"""Of the budget. Chance must leave room for what does happen."""
_AIM = 0.8
"""The budget is a ceiling, so the average must stay under it."""
_LEAST_TESTS = 100
"""A feed of a few places must not spend its budget on the slightest rise."""
_MEMORY_WEEKS = 3, 26
"""Either may lower the bar: calm months leave room for a busy week, and a busy month must not deafen the next."""
_TIE = 0.05
"""Counts are small, so many episodes have nearly the same peak."""
_MAX_RISE = 3


class Episode(Struct):
    """A run of unusual hours at one place, whether or not it was an alert."""

    cell: int
    first: int
    last: int
    peak: float
    alerted: bool


class Spending(Struct):
    """What has competed for one budget since the hour `since`."""

    since: int
    episodes: list[Episode] = []

    def forget(self, hour: int) -> None:
        self.episodes = [past for past in self.episodes if past.last > hour - max(_MEMORY_WEEKS) * WEEK_HOURS]


def lowest(per_week: float) -> float:
    """No bar is under this."""
    return max(log10(_LEAST_TESTS / (per_week * _CHANCE_SHARE)), 0.5)


def _reach(history: History, signal: str, hour: int) -> Array:
    """How often a week each monitored place and window would have enough voices by chance."""
    hours = [past for past in range(hour - BASELINE_H, hour + 1) if history.covers(past, signal)]
    flags = history.flags(signal, hour - BASELINE_H, hour)
    places = set(flags).union(*(history.activity[past].posts for past in hours))
    nearby = [sum(flags.get(near, 0) for near in history.around(cell)) if cell in flags else 0 for cell in places]
    rates = (np.array(nearby) + PRIOR_VOICES) / max(len(hours), 1)
    return np.concatenate([chance(MIN_VOICES, rates * w, MIN_CLUMPING) * WEEK_HOURS / w for w in WINDOWS_H])


def chance_bar(history: History, signals: Sequence[str], hour: int, per_week: float) -> float:
    """The surprise at which chance alerts, added up over every place with any post, fit the budget."""
    reach = np.concatenate([_reach(history, signal, hour) for signal in signals])

    def excess(surprise: float) -> float:
        return float(np.minimum(reach, 10**-surprise).sum()) - per_week * _CHANCE_SHARE

    return float(brentq(excess, least, 30)) if excess(least := lowest(per_week)) > 0 else least


def _needed(spending: Spending, hour: int, per_week: float, weeks: int) -> float:
    earlier = [past for past in spending.episodes if hour - weeks * WEEK_HOURS <= past.first < hour]
    watched = min(max(hour - spending.since, 0) / WEEK_HOURS + 1, weeks)
    allowed = max(int(_AIM * per_week * watched), ceil(per_week))
    if len(earlier) < allowed:
        return 0
    # Where each week is busier than the last, the past alone would always set the bar too low.
    overspent = max(sum(past.alerted for past in earlier) / allowed - 1, 0)
    return sorted(past.peak for past in earlier)[-allowed] + _TIE + overspent


def alert_bar(spending: Spending, hour: int, per_week: float, by_chance: float) -> float:
    """Real feeds are burstier than any model, so this is the surprise that would have kept recent weeks in budget.

    It has a limit: in a week of many attacks, the budget yields.
    """
    needed = min(_needed(spending, hour, per_week, weeks) for weeks in _MEMORY_WEEKS)
    return min(max(needed, by_chance), by_chance + _MAX_RISE)
