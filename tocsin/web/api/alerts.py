"""Alerts, without their posts."""

import re
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Path, Query
from pydantic import Field

from tocsin.alerts import register
from tocsin.alerts.delivery import areas
from tocsin.alerts.incident import AREA_SILENT, SOURCE_SILENT, Kind, Severity, Status, Verdict
from tocsin.errors import InputError
from tocsin.geo.grid import parse_box
from tocsin.records import Basis
from tocsin.store.store import signals_of
from tocsin.web.access import Right
from tocsin.web.api.needs import Bbox, Cursor, Limit, Moment, TheSite, WeekName, Window, milliseconds, needs
from tocsin.web.api.shapes import Page, Series, Shape, Time, bad_cursor
from tocsin.web.service import history, review
from tocsin.web.site import Site
from tocsin.weeks import HOUR_MS, hours_of

router = APIRouter(tags=["alerts"], dependencies=[needs(Right.READ)])

AlertId = Annotated[str, Path(max_length=100)]
_CURSOR = re.compile(r"([0-9]{1,15})_(.+)")


class Alert(Shape):
    id: str
    revision: int
    """Grows with each change."""
    kind: Kind
    signal: str
    signals: list[str]
    severity: Severity
    status: Status
    provisional: bool
    """Raised within an hour that has not closed yet."""
    verdict: Verdict | None
    place: str
    country: str | None
    lat: float | None
    lon: float | None
    """Null only for a silent source."""
    radius_km: float
    cells: list[int]
    observed: int
    expected: float
    window_h: int
    """Voices seen and expected in this many hours, as of its raising or last escalation. Feed alerts count posts."""
    voices: int
    coordinated: float | None
    """The share of its posts that belong to a campaign, if that is known."""
    located: dict[Basis, int]
    """How many of its posts were placed in each way."""
    raised_at: Time
    updated_at: Time = Field(validation_alias="updated_ms")
    exercise: bool


def _signals(site: Site, wanted: tuple[str, ...]) -> tuple[str, ...]:
    """A misspelt one would find no alert, which reads as calm."""
    usual = (*site.settings.report_signals, *site.settings.warning_signals, SOURCE_SILENT, AREA_SILENT)
    if (unusual := set(wanted).difference(usual)) and (unknown := unusual.difference(signals_of(site.store.weeks()))):
        raise InputError(f'There is no signal "{min(unknown)}". Alerts have {", ".join(usual)}.')
    return wanted


def _filter(
    site: TheSite,
    first: Annotated[Moment | None, Query(alias="from", description="Raised at or after.")] = None,
    last: Annotated[Moment | None, Query(alias="to", description="Raised at or before.")] = None,
    week: Annotated[WeekName | None, Query(description="Raised in it. An ISO week, or a day in it.")] = None,
    bbox: Bbox = None,
    kind: Annotated[tuple[Kind, ...], Query()] = (),
    signal: Annotated[tuple[str, ...], Query()] = (),
    status: Annotated[tuple[Status, ...], Query()] = (),
    verdict: Annotated[tuple[Verdict | Literal["none"], ...], Query()] = (),
    country: Annotated[tuple[str, ...], Query(description="Codes or English names.", examples=[["SY"]])] = (),
    severity: Annotated[Severity, Query(description="The least.")] = Severity.LOW,
    cell: int | None = None,
) -> register.Filter:
    first_ms, last_ms = milliseconds(first), milliseconds(last)
    if week:
        start_ms, end_ms = hours_of(week).start * HOUR_MS, hours_of(week).stop * HOUR_MS - 1
        first_ms, last_ms = max(first_ms or start_ms, start_ms), min(last_ms or end_ms, end_ms)
    return register.Filter(
        first_ms=first_ms,
        last_ms=last_ms,
        kinds=kind,
        signals=_signals(site, signal),
        statuses=status,
        verdicts=[one if isinstance(one, Verdict) else None for one in verdict],
        countries=areas.countries(",".join(country).split(",")).codes if any(country) else (),
        severity=severity,
        cell=cell,
        box=parse_box(bbox) if bbox else None,
    )


Wanted = Annotated[register.Filter, Depends(_filter)]


@router.get("/alerts")
def list_alerts(site: TheSite, wanted: Wanted, limit: Limit = 100, cursor: Cursor = None) -> Page[Alert]:
    """The latest first. Repeat a filter to allow several values."""
    after = _CURSOR.fullmatch(cursor or "")
    if cursor and not after:
        raise bad_cursor()
    found = register.page(site.store, wanted, limit + 1, (int(after[1]), after[2]) if after else None)
    more = f"{found[limit - 1].raised_ms}_{found[limit - 1].id}" if len(found) > limit else None
    return Page(items=list(map(Alert.model_validate, found[:limit])), next=more)


@router.get("/alerts/{id}")
def get_alert(site: TheSite, id: AlertId) -> Alert:
    return Alert.model_validate(review.alert(site, id))


@router.get("/alerts/{id}/series")
def get_alert_series(site: TheSite, id: AlertId, window_h: Window | None = None) -> Series:
    """Its place's history, by default in the windows that raised it. A feed alert has none."""
    return Series.model_validate(history.of_alert(site, review.alert(site, id), window_h))
