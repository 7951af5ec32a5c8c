"""How alerts are chosen, ordered and marked, in the queue, on the map and in the brief."""

from collections.abc import Iterable

from tocsin.alerts.incident import Incident, Status, Verdict
from tocsin.web.dashboard import words
from tocsin.web.dashboard.canvas import Point, Shape
from tocsin.web.dashboard.kit import span
from tocsin.weeks import HOUR_MS, hours_of, week_of_hour

_CLOSES_WITHIN_MS = 48 * HOUR_MS


def stands(alert: Incident) -> bool:
    """Neither an officer nor the detector has set it aside."""
    return alert.status is not Status.WITHDRAWN and alert.verdict not in (Verdict.DISMISSED, Verdict.RETRACTED)


def is_open(alert: Incident) -> bool:
    return alert.status is Status.OPEN and stands(alert)


def is_new(alert: Incident) -> bool:
    return is_open(alert) and alert.verdict is None


def week_of(alert: Incident) -> str:
    """A scan raises an alert at the very end of its hour."""
    return week_of_hour((alert.raised_ms - 1) // HOUR_MS)


def during(alert: Incident, first_ms: int, last_ms: int) -> bool:
    """Whether it had posts in the period, or is open and was raised by its end."""
    going_on = alert.status is Status.OPEN or max(alert.until_ms, alert.raised_ms) > first_ms
    return alert.raised_ms <= last_ms and going_on


def in_shift(alert: Incident, first_ms: int, last_ms: int) -> bool:
    """Also if it closed in the period. A verdict moves `updated_ms` on, so that counts only soon after its posts."""
    closed_ms = min(alert.updated_ms, alert.until_ms + _CLOSES_WITHIN_MS)
    return during(alert, first_ms, last_ms) or (alert.raised_ms <= last_ms and closed_ms > first_ms)


def of_week(alerts: Iterable[Incident], week: str | None) -> list[Incident]:
    if week is None:
        return []
    hours = hours_of(week)
    return [alert for alert in alerts if during(alert, hours.start * HOUR_MS, hours.stop * HOUR_MS)]


def by_urgency(alerts: Iterable[Incident]) -> list[Incident]:
    return sorted(
        alerts, key=lambda alert: (not is_open(alert), not stands(alert), -alert.severity.rank, -alert.raised_ms)
    )


def points(alerts: Iterable[Incident]) -> list[Point]:
    """A silent source has none."""
    return [(alert.lat, alert.lon) for alert in alerts if alert.lat is not None and alert.lon is not None]


def title(alert: Incident) -> str:
    return f"{words.WORDING.event(alert)}: {words.WORDING.place(alert)}"


def severity(alert: Incident) -> None:
    with span(f"severity {alert.severity}", title=f"{alert.severity.capitalize()} severity"):
        span("steps", aria_hidden="true")
        span("", alert.severity.capitalize())


def badges(alert: Incident, unless: Status = Status.OPEN) -> None:
    if is_new(alert):
        span("badge new", "new")
    if (status := words.status(alert)) not in (Status.OPEN, unless):
        span(f"badge {status}", status)
    if alert.verdict:
        span(f"badge {alert.verdict}", alert.verdict)


def marks(alerts: Iterable[Incident], selected: str | None = None) -> tuple[list[Shape], list[Shape]]:
    """Pins, and the names beside them, the selected one first."""
    pins, names = list[Shape](), []
    for alert in sorted(by_urgency(alerts), key=lambda alert: alert.id != selected):
        for at in points([alert]) if stands(alert) or alert.id == selected else ():
            states = {"selected": alert.id == selected, "beside": any(pin.at == at for pin in pins)}
            classes = " ".join(("pin", alert.kind, alert.severity, alert.status, *filter(states.get, states)))
            pins.append(
                Shape(
                    "mark",
                    at,
                    classes,
                    tip=title(alert),
                    key=f"alert={alert.id}",
                    rank=5 if states["beside"] else 2 + alert.severity.rank,
                )
            )
            names.append(Shape("mark", at, "pin-name", words.WORDING.quote(alert.place), rank=1))
    return pins, names
