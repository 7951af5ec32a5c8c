"""Detection over stored history."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from tocsin.alerts import register
from tocsin.alerts.detector import Detector, Progress
from tocsin.alerts.evidence import coordinated
from tocsin.alerts.history import History
from tocsin.alerts.incident import Incident, Kind, Status
from tocsin.alerts.lifecycle import Moment, Step
from tocsin.alerts.policy import Policy
from tocsin.alerts.surges import same_place
from tocsin.geo.grid import Grid
from tocsin.store import incidents
from tocsin.store.store import Store
from tocsin.weeks import HOUR_MS, hours_of, weeks_between

OnProgress = Callable[[int, float | None], None]


def span(store: Store, now_ms: int) -> range:
    """From the first hour that a source covered to the last that has closed."""
    covered = [[hour for hours in store.coverage(week).values() for hour in hours] for week in store.weeks()]
    ends = [end(hours) for hours in covered if hours for end in (min, max)]
    return range(ends[0], min(ends[-1] + 1, now_ms // HOUR_MS)) if ends else range(0)


def steps(store: Store, policy: Policy, hours: range, on_progress: OnProgress = lambda *_: None) -> Iterator[Step]:
    """Each hour is judged on what came before it alone."""
    if not hours:
        return
    history, weeks = History(store.grid(), policy.signals), store.weeks()
    detector = Detector(history, policy, Progress(hours[0] - 1))
    for done, week in enumerate(every := weeks_between(min(weeks), max(weeks))):
        on_progress(done, done / len(every))
        if week in weeks:
            history.read(store, hours_of(week))
        if history.activity:
            for hour in filter(hours.__contains__, hours_of(week)):
                yield from detector.close(hour, Moment((hour + 1) * HOUR_MS))


def detect(store: Store, policy: Policy, hours: range, on_progress: OnProgress = lambda *_: None) -> list[Incident]:
    """In the order in which they were raised. Nothing is stored."""
    found = {incident.id: incident for incident, _ in steps(store, policy, hours, on_progress)}
    exercise = store.is_exercise()
    return [replace(one, coordinated=coordinated(store, one), exercise=exercise) for one in found.values()]


def _alike(grid: Grid, stored: Incident, found: Incident) -> bool:
    """Another budget, late posts or the live detector may have raised the same event in another hour."""
    if stored.kind is not found.kind or bool(stored.cells) != bool(found.cells):
        return False
    near = same_place(grid, stored.cell, found.cell) if found.cells else stored.place == found.place
    first, last = max(stored.since_ms, found.since_ms) // HOUR_MS, min(stored.surge_hour, found.surge_hour)
    return near and (first <= last or (found.kind is Kind.FEED and stored.since_ms == found.since_ms))


def keep(store: Store, found: Sequence[Incident], watched: bool) -> None:
    """Make these the store's incidents, but keep every id, every verdict and all that subscribers were told of.

    In a store that a live detector has `watched`, the open incidents are left to it.
    """
    grid, left = store.grid(), {incident.id: incident for incident in register.find(store)}
    same = {incident.id: left.pop(incident.id) for incident in found if incident.id in left}

    def theirs(incident: Incident) -> bool:
        return incident.live or (watched and incident.status is Status.OPEN)

    for incident in found:
        stored = same.get(incident.id) or next((old for old in left.values() if _alike(grid, old, incident)), None)
        if stored:
            left.pop(stored.id, None)
        while not theirs(stored or incident):
            if stored:
                incident = replace(incident, id=stored.id, verdict=stored.verdict, revision=stored.revision)
            if incident == stored or register.save(store, incident):
                break
            stored, incident = register.get(store, incident.id), replace(incident, revision=0)
    for stale in left.values():
        if not stale.verdict and not theirs(stale):
            incidents.remove(store, stale.id, stale.revision)
