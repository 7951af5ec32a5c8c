"""Stretches of a store, each judged as if the store held nothing else."""

from tests.alerts.feeds import policy
from tocsin.alerts.detector import Detector, Progress
from tocsin.alerts.history import History
from tocsin.alerts.incident import Change, Kind
from tocsin.alerts.lifecycle import Moment
from tocsin.weeks import HOUR_MS, WEEK_HOURS


def stretches(hours, weeks):
    """Each begins halfway through the one before."""
    length = weeks * WEEK_HOURS
    return [hours[first : first + length] for first in range(0, len(hours) - length + 1, length // 2)]


def reports(store, hours):
    """The cell and time of each."""
    watched = policy()
    history = History(store.grid(), watched.signals)
    history.read(store, hours)
    detector = Detector(history, watched, Progress(hours[0] - 1))
    steps = (step for hour in hours for step in detector.close(hour, Moment((hour + 1) * HOUR_MS)))
    return [(one.cell, one.raised_ms) for one, change in steps if change is Change.RAISED and one.kind is Kind.REPORT]
