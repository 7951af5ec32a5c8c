"""`alerts scan`."""

from dataclasses import dataclass

from tocsin.alerts import register, scan
from tocsin.alerts.incident import Incident
from tocsin.alerts.policy import Topic, topics, unwatched
from tocsin.app import parts
from tocsin.errors import InputError
from tocsin.settings import Settings
from tocsin.store import watch
from tocsin.store.lease import is_held
from tocsin.store.store import Store, signals_of
from tocsin.weeks import WEEK_HOURS, hours_of, now_ms


@dataclass(frozen=True)
class Scanned:
    incidents: list[Incident]
    """The oldest first."""
    weeks: float
    """Those without any post are left out."""
    topics: dict[Topic, bool]
    """Whether the store has any of each one's signals."""


def scan_store(
    store: Store, settings: Settings, preview: bool = False, on_progress: scan.OnProgress = lambda *_: None
) -> Scanned:
    signals = signals_of(store.weeks())
    if signals and (problem := unwatched(topics(settings), signals)):
        raise InputError(problem)
    hours = scan.span(store, now_ms())
    found = scan.detect(store, parts.policy(settings), hours, on_progress) if hours else []
    if not preview:
        scan.keep(store, found, is_held(store, watch.JOB))
        found = list(register.find(store))
    found.sort(key=lambda incident: (incident.raised_ms, incident.id))
    scored = {topic: not set(signals).isdisjoint(topic.signals) for topic in topics(settings)}
    weeks = sum(hour in hours for week in store.weeks() for hour in hours_of(week)) / WEEK_HOURS
    return Scanned(found, weeks, scored)
