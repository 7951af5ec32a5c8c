"""Campaigns and towns."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BeforeValidator, Field

from tocsin.web.api.needs import Cursor, Limit, Reader, TheSite, Week
from tocsin.web.api.shapes import Page, Shape, Time, sliced
from tocsin.web.service import campaigns, places

router = APIRouter()


class Campaign(Shape):
    start: Time = Field(validation_alias="start_ms")
    end: Time = Field(validation_alias="end_ms")
    accounts: Annotated[int, BeforeValidator(len)]
    posts: int
    shared: list[str]
    """What its posts have in common."""
    cells: dict[int, int]
    """Its posts by cell, the fullest first."""
    sample: str | None


class Town(Shape):
    name: str
    country: str
    population: int
    lat: float
    lon: float


@router.get("/campaigns", tags=["alerts"])
def list_campaigns(
    site: TheSite,
    caller: Reader,
    week: Week = None,
    samples: Annotated[bool, Query(description="With a post of each. It is for analysts, and audited.")] = False,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Page[Campaign]:
    """Coordinated posting in one week. A sealed week has none left."""
    return sliced(campaigns.of_week(site, caller, week, samples), Campaign.model_validate, limit, cursor)


@router.get("/places", tags=["map"])
def search_places(
    site: TheSite,
    caller: Reader,
    q: Annotated[str, Query(max_length=places.MAX_QUERY_CHARS, examples=["Tripoli, Lebanon"])] = "",
    limit: Annotated[int, Query(ge=1, le=100)] = 10,
) -> list[Town]:
    """Towns by a name in any script, or its start. A country or a province gives its largest towns."""
    return list(map(Town.model_validate, places.search(site, q, limit)))
