"""From a budget of alerts a week to the surprise that an alert needs."""

from collections.abc import Sequence
from math import log10

import numpy as np
from msgspec import Struct
from scipy.optimize import brentq

from tocsin.alerts.counting import MIN_CLUMPING, MIN_VOICES, PRIOR_VOICES, WINDOWS_H, Array, chance
from tocsin.alerts.history import BASELINE_H, History
from tocsin.weeks import WEEK_HOURS

_CHANCE_SHARE = 0.5
"""Of the budget. Chance must leave room for what does happen."""
_SAVED = 0.3
"""Of a new store's budget, until that covers the greatest debt. The budget is a ceiling."""
_LEAST_TESTS = 100
"""A feed of a few places must not spend its budget on the slightest rise."""
_MEMORY_H = 52 * WEEK_HOURS
_CREDIT_WEEKS = 13
"""Calm months leave room for a busy week, but for no more than this many weeks' budget."""
_MAX_RISE = 6
"""No debt is greater. In a week of many attacks the budget yields, and a busy month does not deafen the next."""


class Episode(Struct):
    """An alert, and the unusual hours at its place that followed."""

    cell: int
    first: int
    last: int


class Spending(Struct):
    """What one budget has gone on since the hour `since`."""

    since: int
    episodes: list[Episode] = []

    def forget(self, hour: int) -> None:
        self.episodes = [past for past in self.episodes if past.last > hour - _MEMORY_H - WEEK_HOURS]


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


def rise(spending: Spending, hour: int, per_week: float) -> float:
    """What the bar needs above that of chance, as real feeds are burstier than any model.

    Each alert is a debt that time pays off, and a debt of half a week's budget, or of one alert if that is more,
    makes the next alert ten times as hard to raise.
    """
    unit, start = max(per_week / 2, 1), max(spending.since, hour - _MEMORY_H)

    def paid(until: int) -> float:
        earned = per_week * max(until - start, 0) / WEEK_HOURS
        return earned - min(_SAVED * earned, _MAX_RISE * unit)

    debt, then = 0.0, start
    for first in [past.first for past in spending.episodes if start <= past.first < hour]:
        debt = max(debt - paid(first) + paid(then), -_CREDIT_WEEKS * per_week)
        debt, then = min(debt + 1, _MAX_RISE * unit), first
    return max(debt - paid(hour) + paid(then), 0) / unit
