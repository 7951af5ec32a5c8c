"""How an incident begins, grows and ends. Each step can be taken again without effect."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from math import hypot, inf

from msgspec.structs import replace

from tocsin.alerts.counting import MIN_VOICES, chance
from tocsin.alerts.history import BASELINE_H, History
from tocsin.alerts.incident import Change, Incident, Status, make_id
from tocsin.alerts.policy import Namer, Topic
from tocsin.alerts.reading import Reading
from tocsin.alerts.surges import Surge
from tocsin.alerts.voices import ECHO_H, voices
from tocsin.geo.grid import Grid
from tocsin.geo.places import KM_PER_DEGREE, distance_km
from tocsin.weeks import HOUR_MS, WEEK_HOURS

QUIET_H = 24
LATE_H = 36
"""Live, a post may arrive this late and still alert. Collectors catch up as far."""
_LEAD_IN_H = 6
"""The first posts of an event come before the hour that makes it unusual."""
_LEAST_WATCHED_H = 6
_LONGEST_REVIEW_H = 96
"""The older an incident, the longer a lull must be to end it."""
# An incident goes on while its voices are this unlikely at twice the rate from before it.
_STILL_UNUSUAL = 0.05

Step = tuple[Incident, Change | None]


@dataclass(frozen=True)
class Moment:
    """When an hour is being judged."""

    now_ms: int
    replayed_ms: float = inf
    """Posts up to this time are history, of which subscribers hear nothing."""

    def is_news(self, time_ms: int) -> bool:
        return time_ms > max(self.replayed_ms, self.now_ms - LATE_H * HOUR_MS)

    def closed(self, hour: int) -> bool:
        return self.now_ms >= (hour + 1) * HOUR_MS


def radius_km(grid: Grid, centre: int, cells: Iterable[int]) -> float:
    farthest_km = max(distance_km(*grid.centre(centre), *grid.centre(cell)) for cell in cells)
    return round(farthest_km + hypot(0.5, 0.5) * grid.cell_deg * KM_PER_DEGREE, 1)


def _tallied(history: History, incident: Incident, topic: Topic, hour: int) -> Incident:
    last = max(hour, incident.until_ms // HOUR_MS)
    posts = history.posts(incident.cells, max(incident.since_ms // HOUR_MS, last - BASELINE_H), last, topic.signals)
    return replace(
        incident,
        voices=sum(1 for _ in voices(posts, last - BASELINE_H, BASELINE_H + 1)),
        located=dict(Counter(post.flag.basis for post in posts if post.flag.basis).most_common()),
        until_ms=max(incident.until_ms, posts[-1].flag.time_ms if posts else 0),
    )


def _measured(incident: Incident, reading: Reading) -> Incident:
    expected = float(f"{reading.expected.mean:.3g}")
    return replace(incident, observed=len(reading.voices), expected=expected, window_h=reading.window_h)


def _joined(history: History, incident: Incident, surge: Surge) -> Incident:
    cells = sorted({*incident.cells, *(post.flag.cell for reading in surge.readings for post in reading.voices)})
    first = surge.hour + 1 - max(_LEAD_IN_H, *(reading.window_h for reading in surge.readings))
    grown = replace(
        incident,
        cells=tuple(cells),
        radius_km=radius_km(history.grid, incident.cell, cells),
        since_ms=min(incident.since_ms, history.posts(cells, first, surge.hour, surge.topic.signals)[0].flag.time_ms),
        surge_hour=max(incident.surge_hour, surge.hour),
    )
    return _tallied(history, grown, surge.topic, surge.hour)


def begin(history: History, surge: Surge, name: Namer, moment: Moment) -> Incident:
    lat, lon = history.grid.centre(surge.cell)
    place, country = name(lat, lon)
    first = surge.readings[0]
    incident = Incident(
        id=make_id(surge.topic.kind, surge.cell, surge.hour),
        kind=surge.topic.kind,
        signal=first.signal,
        signals=tuple(sorted(surge.signals)),
        place=place,
        country=country,
        lat=lat,
        lon=lon,
        cell=surge.cell,
        severity=surge.height.severity,
        provisional=not moment.closed(surge.hour),
        observed=0,
        expected=0,
        raised_ms=moment.now_ms,
        updated_ms=moment.now_ms,
        since_ms=first.voices[0].flag.time_ms,
        usual=first.usual,
    )
    return _joined(history, _measured(incident, surge.height), surge)


def grow(history: History, incident: Incident, surge: Surge, moment: Moment) -> Step:
    """A further surge at the incident's place."""
    closed, withdrawn = moment.closed(surge.hour), incident.status is Status.WITHDRAWN
    grown = _joined(history, incident, surge)
    signals = tuple(sorted({*incident.signals, *surge.signals})) if surge.alarming else incident.signals
    severity = max(incident.severity, surge.height.severity, key=lambda severity: severity.rank)
    holds = incident.provisional and surge.alarming and closed and surge.hour >= incident.surge_hour - 1
    if incident.status is not Status.OPEN:
        if not surge.alarming or not (withdrawn or surge.hour > incident.surge_hour):
            return incident, None
        grown, change = replace(grown, status=Status.OPEN, provisional=withdrawn and not closed), Change.REOPENED
    elif (severity, signals) != (incident.severity, incident.signals):
        change = Change.ESCALATED
    elif holds:
        change = Change.CONFIRMED
    else:
        return grown, None
    changed = replace(grown, severity=severity, signals=signals, provisional=grown.provisional and not holds)
    # A few posts that bring another signal must not replace the figures of the surge that set its severity.
    lesser = (
        change is Change.ESCALATED and severity is incident.severity and len(surge.height.voices) < changed.observed
    )
    return changed if lesser else _measured(changed, surge.height), change


def review(history: History, incident: Incident, topic: Topic, hour: int) -> Step:
    """At the close of each hour, for an open incident.

    It is weighed against the rate from before it began, so that a long crisis cannot become its own normal.
    """
    if incident.provisional and incident.surge_hour <= hour:
        return replace(incident, status=Status.WITHDRAWN, provisional=False), Change.WITHDRAWN
    if (age_h := hour + 1 - incident.since_ms // HOUR_MS) <= 0:
        return incident, None
    if latest := history.posts(incident.cells, hour, hour, topic.signals):
        # Counting all of a long crisis afresh is slow, so that waits for the first post of each day.
        if age_h <= _LONGEST_REVIEW_H or incident.until_ms // HOUR_MS // 24 < hour // 24:
            incident = _tallied(history, incident, topic, hour)
        incident = replace(incident, until_ms=max(incident.until_ms, latest[-1].flag.time_ms))
    if hour - incident.surge_hour < QUIET_H or not history.covers(hour, incident.signal):
        return incident, None
    window_h = min(max(age_h // 2, QUIET_H), _LONGEST_REVIEW_H)
    start = hour + 1 - window_h
    volumes = history.volumes("", incident.signal, start, hour)
    if (volumes > 0).sum() < _LEAST_WATCHED_H:  # silence is not calm
        return incident, None
    posts = history.posts(incident.cells, start - ECHO_H, hour, topic.signals)
    heard = sum(window == 0 for window, _ in voices(posts, start, window_h))
    usual = float(incident.usual * volumes.sum())
    if heard < MIN_VOICES * window_h / QUIET_H / 2 or chance(heard, 2 * usual, 2.0) > _STILL_UNUSUAL:
        return replace(incident, status=Status.CLOSED), Change.CLOSED
    if (weeks := (hour + 1 - incident.raised_ms // HOUR_MS) // WEEK_HOURS) > incident.reminders:
        return replace(incident, reminders=weeks), Change.ONGOING
    return incident, None
