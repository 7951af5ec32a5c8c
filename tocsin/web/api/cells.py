"""The map, and one cell of it."""

from typing import Annotated, Literal

import msgspec
from fastapi import APIRouter, Path, Query, Response
from fastapi.responses import JSONResponse
from pydantic import Field

from tocsin.geo.grid import parse_box
from tocsin.web.access import Right
from tocsin.web.api.needs import Bbox, Moment, Signal, TheSite, Week, Window, milliseconds, needs
from tocsin.web.api.shapes import Series, Shape
from tocsin.web.service import history, maps, places
from tocsin.web.service.maps import View
from tocsin.web.service.squares import MIN_LIMIT

router = APIRouter(tags=["map"], dependencies=[needs(Right.READ)])

Cell = Annotated[int, Path(description="As the map gives it.", examples=[19998047])]


class GeoJson(JSONResponse):
    media_type = "application/geo+json"

    def render(self, content: object) -> bytes:
        return msgspec.json.encode(content)


class Figures(Shape):
    cell: int
    """The square's highest cell, whose `voices`, `expected` and `change` it shows."""
    cells: int
    """How many of its cells have posts."""
    posts: int
    state: Literal["flagged", "calm", "unscored"]
    flagged: int | None
    mean: float | None
    voices: int | None
    """The smaller of distinct authors and distinct wordings among the flagged posts."""
    expected: float | None
    change: float | None
    """(voices - expected) / sqrt(expected + 1). Null in the level view, and when no past week was covered."""


class Polygon(Shape):
    type: Literal["Polygon"]
    coordinates: list[list[list[float]]]


class Feature(Shape):
    type: Literal["Feature"]
    id: int
    geometry: Polygon
    properties: Figures


class Layer(Shape):
    type: Literal["FeatureCollection"]
    week: str
    signal: str
    view: View
    square_deg: float
    hours_covered: int
    """Of the week's 168, those in which any post came."""
    scored: bool
    past_weeks: list[str]
    """Those that `expected` comes from."""
    features: list[Feature]
    """Only squares with posts. Anywhere else there is no data, which is not calm."""


class Calendar(Shape):
    weeks: list[str]
    """From the first to the last, with no gaps."""
    covered: list[str]
    latest: str | None
    signals: list[str]
    cells: dict[str, int]
    """How many have posts, for each covered week."""


class Counts(Shape):
    mean: float
    flagged: int
    voices: int


class CellWeek(Shape):
    week: str
    posts: int
    authors: int
    signals: dict[str, Counts]


class Profile(Shape):
    cell: int
    lat: float
    lon: float
    place: str
    country: str | None
    weeks: list[CellWeek] = Field(description="Those in which it has posts.")


@router.get("/cells", response_class=GeoJson, response_model=Layer)
def list_cells(
    site: TheSite,
    bbox: Bbox = None,
    week: Week = None,
    signal: Signal = None,
    view: View = View.LEVEL,
    zoom: Annotated[float | None, Query(ge=0, le=30, description="A web map's. Squares are 8 pixels or more.")] = None,
    square_deg: Annotated[float, Query(ge=0, le=30, description="The least width of a square.")] = 0,
    limit: Annotated[int, Query(ge=MIN_LIMIT, le=20_000, description="Squares grow until they fit.")] = maps.LIMIT,
) -> Response:
    """One signal in one week, as GeoJSON squares. Nothing is left out to fit the limit."""
    least_deg = max(square_deg, 0 if zoom is None else maps.square_deg_at(zoom))
    layer = maps.layer(site, week, signal, view, parse_box(bbox) if bbox else None, least_deg, limit)
    return GeoJson(maps.geojson(layer))


@router.get("/weeks")
def list_weeks(site: TheSite) -> Calendar:
    """The weeks and the signals that the map has."""
    return Calendar.model_validate(maps.weeks(site))


@router.get("/cells/{cell}")
def get_cell(site: TheSite, cell: Cell) -> Profile:
    """Its name, and its counts by the week, as `tocsin cells` prints them."""
    (lat, lon), (place, country) = places.centre(site, cell), places.name(site, cell)
    weeks = list(map(CellWeek.model_validate, history.by_week(site, cell)))
    return Profile(cell=cell, lat=lat, lon=lon, place=place, country=country, weeks=weeks)


@router.get("/cells/{cell}/series")
def get_cell_series(
    site: TheSite,
    cell: Cell,
    signal: Signal = None,
    first: Annotated[Moment | None, Query(alias="from")] = None,
    last: Annotated[Moment | None, Query(alias="to", description="Exclusive. By default, its last week's end.")] = None,
    window_h: Window = Window.DAY,
) -> Series:
    """The voices of the cell and its neighbours, against the band that the detector expected."""
    end_ms = milliseconds(last)
    found = history.of_cell(site, cell, signal, milliseconds(first), end_ms and end_ms - 1, window_h)
    return Series.model_validate(found)
