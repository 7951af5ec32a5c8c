"""Feeds in which nothing happens, straight into the detector's memory."""

from collections import Counter
from itertools import count

import numpy as np

from tests.alerts.feeds import MODEL, START, policy
from tocsin.alerts.detector import Detector, Progress
from tocsin.alerts.history import History
from tocsin.alerts.incident import Change, Kind
from tocsin.alerts.lifecycle import Moment
from tocsin.geo.grid import Grid
from tocsin.store.activity import Activity
from tocsin.store.flagged import Flag
from tocsin.weeks import HOUR_MS, WEEK_HOURS, week_of_hour

_POSTS_A_FLAG = 5


def quiet_feed(places, daily, clumped=0.0, rise_every_h=None, weeks=10, seed=0):
    """Alerts of each kind. `daily` flagged posts are shared among the places by Zipf's law, with a daily cycle and
    busier and calmer days. A share `clumped` of them draws another, and now and then the whole feed rises tenfold."""
    rng, keys, grid, watched = np.random.default_rng(seed), count(1), Grid(), policy()
    cells = grid.cell(0, 0) + 20 * np.arange(places) % 2000 + 20 * grid.columns * (np.arange(places) // 100)
    rates = 1 / np.arange(1, places + 1)
    rates *= daily / 24 / rates.sum()
    history, hours = History(grid, watched.signals), range(START, START + weeks * WEEK_HOURS)
    history.scored = {week_of_hour(hour): MODEL.thresholds for hour in hours}
    moods = rng.lognormal(0, 0.3, 7 * weeks)
    for age, hour in enumerate(hours):
        level = moods[age // 24] * (1 + 0.7 * np.sin(age / 24 * 2 * np.pi))
        level *= 10 if rise_every_h and age % rise_every_h >= rise_every_h - 12 else 1
        stories = np.repeat(cells, rng.poisson(rates * level))
        flagged = np.repeat(stories, rng.geometric(1 - clumped, len(stories))).tolist()
        placed = Counter(flagged) + Counter(np.repeat(cells, rng.poisson(rates * level * _POSTS_A_FLAG)).tolist())
        history.activity[hour] = Activity({"x": placed.total() + 1 + int(rng.poisson(daily * level))}, dict(placed))
        posts = zip(flagged, keys, strict=False)
        history.add(
            hour, [Flag(n, hour * HOUR_MS, at, n, n, ("violence",), {"violence": 1}, source="x") for at, n in posts]
        )
    detector = Detector(history, watched, Progress(START - 1))
    steps = (step for hour in hours for step in detector.close(hour, Moment((hour + 1) * HOUR_MS)))
    raised = Counter(incident.kind for incident, change in steps if change in (Change.RAISED, Change.REOPENED))
    return [f"{raised[kind] / weeks:.2f}" for kind in (Kind.REPORT, Kind.FEED)]


FEEDS = {
    "50 places, 100 flagged posts a day": {"places": 50, "daily": 100},
    "3,000 places, 200 a day": {"places": 3000, "daily": 200},
    "500 places, 100 a day, tenfold for 12 hours a week": {"places": 500, "daily": 100, "rise_every_h": WEEK_HOURS},
    "500 places, 100 a day, one in ten draws another": {"places": 500, "daily": 100, "clumped": 0.1},
    "500 places, 100 a day, one in three draws another": {"places": 500, "daily": 100, "clumped": 1 / 3},
}
