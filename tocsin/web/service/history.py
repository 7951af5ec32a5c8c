"""What a place has been like."""

from dataclasses import dataclass

from tocsin.alerts import evidence
from tocsin.alerts.incident import Incident, Kind, Severity
from tocsin.alerts.series import Point, series
from tocsin.errors import InputError
from tocsin.store import clock, volumes
from tocsin.store.counts import CellWeek
from tocsin.web.service import maps, places
from tocsin.web.site import Site
from tocsin.weeks import HOUR_MS, hours_of, week_of_hour

_SHOWN_H = {1: 72, 6: 14 * 24, 24: 28 * 24}
"""By the length of a window."""


@dataclass(frozen=True)
class History:
    """Of a cell and its neighbours, as the detector sees them."""

    cell: int
    signal: str
    window_h: int
    points: list[Point]


def _newest_ms(site: Site) -> int:
    hour = volumes.latest_hour(site.store)
    return clock.now_ms(site.store) if hour is None else (hour + 1) * HOUR_MS - 1


def by_week(site: Site, cell: int) -> list[CellWeek]:
    places.centre(site, cell)
    return site.store.weeks_of(cell)


def of_cell(
    site: Site,
    cell: int,
    signal: str | None = None,
    first_ms: int | None = None,
    last_ms: int | None = None,
    window_h: int = 24,
) -> History:
    """By default it ends with the last week in which the cell had posts."""
    weeks, span_ms = by_week(site, cell), _SHOWN_H.get(window_h, 0) * HOUR_MS
    if last_ms is None and first_ms is None:
        last_ms = min([_newest_ms(site), *(hours_of(last.week).stop * HOUR_MS - 1 for last in weeks[-1:])])
    if last_ms is None:
        last_ms = (first_ms or 0) + span_ms - 1
    if first_ms is None:
        first_ms = last_ms - span_ms + HOUR_MS
    elif first_ms > last_ms:
        raise InputError("The period must end after it starts. Give a later end.")
    week = week_of_hour(last_ms // HOUR_MS)
    signal = maps.chosen_signal(site, signal, week)
    if (model := site.store.model(week)) and signal in model.classes:
        raise InputError(f'"{signal}" is a class, which is counted by the week only. See the cell\'s weeks.')
    return History(cell, signal, window_h, series(site.store, cell, signal, first_ms, last_ms, window_h))


def of_alert(site: Site, incident: Incident, window_h: int | None = None) -> History:
    """In the windows that raised it, one of which ends as it was raised. A feed alert has no points."""
    if incident.kind is Kind.FEED:
        return History(incident.cell, incident.signal, incident.window_h, [])
    window_h = window_h or incident.window_h
    shown_h, raised = _SHOWN_H.get(window_h, 0), (incident.raised_ms - 1) // HOUR_MS
    after_h = min(max(_newest_ms(site) // HOUR_MS - raised, 0), shown_h // 3)
    last = raised - (-after_h // window_h) * window_h
    period = (last - shown_h + 1) * HOUR_MS, last * HOUR_MS
    points = series(site.store, incident.cell, incident.signal, *period, window_h)
    return History(incident.cell, incident.signal, window_h, points)


def as_incident(site: Site, cell: int, week: str | None, signal: str | None) -> Incident:
    """A cell's week, in the form that evidence is gathered for. By default, its last week with posts."""
    weeks = by_week(site, cell)
    week = week or (weeks[-1].week if weeks else maps.latest_week(site))
    signal, hours = maps.chosen_signal(site, signal, week), hours_of(week)
    return Incident(
        id=f"cell {cell} in {week}",
        kind=Kind.REPORT,
        signal=signal,
        signals=(signal,),
        place="",
        cells=(cell,),
        severity=Severity.LOW,
        observed=0,
        expected=0,
        raised_ms=0,
        updated_ms=0,
        since_ms=hours.start * HOUR_MS,
        until_ms=hours.stop * HOUR_MS - 1,
    )


def coordinated(site: Site, cell: int, week: str | None, signal: str | None) -> float | None:
    """The share of the cell's flagged posts that belong to a campaign, if that is known."""
    return evidence.coordinated(site.store, as_incident(site, cell, week, signal))
