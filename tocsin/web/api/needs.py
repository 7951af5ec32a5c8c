"""What routes ask for: the site, a caller with a right, and the parameters that several of them share."""

from datetime import UTC, datetime, timedelta
from enum import IntEnum
from typing import Annotated, Any

from fastapi import Depends, Query, Request
from pydantic import AfterValidator

from tocsin.alerts.counting import WINDOWS_H
from tocsin.web.access import Caller, Right, caller_of
from tocsin.web.site import Site
from tocsin.weeks import parse_week

STREAM_CURSOR = "[1-9][0-9]{0,14}-[0-9]{1,15}"

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_YEARS = range(1971, 3000)


class Window(IntEnum):
    """Hours."""

    HOUR, QUARTER, DAY = WINDOWS_H


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


def needs(right: Right) -> Any:
    """The caller, who is refused before their input is looked at."""

    async def allowed(request: Request) -> Caller:
        (caller := caller_of(request)).need(right)
        return caller

    return Depends(allowed)


def _in_range(year: int) -> None:
    if year not in _YEARS:
        raise ValueError(f"The year must be from {_YEARS[0]} to {_YEARS[-1]}")


def _week(text: str) -> str:
    _in_range(int((week := parse_week(text))[:4]))
    return week


def _moment(time: datetime) -> datetime:
    _in_range(time.year)
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def milliseconds(time: datetime | None) -> int | None:
    return None if time is None else (time - _EPOCH) // timedelta(milliseconds=1)


TheSite = Annotated[Site, Depends(_site)]
Reader = Annotated[Caller, needs(Right.READ)]
WeekName = Annotated[str, AfterValidator(_week)]
Week = Annotated[
    WeekName | None,
    Query(description="An ISO week, or a day in it. By default, the latest with posts.", examples=["2015-W46"]),
]
Bbox = Annotated[str | None, Query(max_length=200, description="W,S,E,N", examples=["35,32,42,37"])]
Signal = Annotated[str | None, Query(max_length=100, description="By default, the model's first.")]
Moment = Annotated[datetime, AfterValidator(_moment)]
Limit = Annotated[int, Query(ge=1, le=1000, description="The most items in a page.")]
Cursor = Annotated[str | None, Query(max_length=100, description="The `next` of the page before.")]
