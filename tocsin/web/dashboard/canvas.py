"""A Leaflet map with the basemap under it, and named layers of shapes on it."""

import html
from collections.abc import Callable, Iterable, Sequence
from math import atan, degrees, pi, sinh
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct
from nicegui import ui

from tocsin.geo.columns import Array
from tocsin.settings import Settings
from tocsin.web.dashboard.basemap.tiles import MAX_ZOOM, TILE_PX, Sheet, mercator

Point = tuple[float, float]
"""Latitude and longitude."""
Pixels = Annotated[int, Meta(ge=1, le=16_000)]
MIN_ZOOM = 1
_WORLD = (-85, -180), (85, 180)
_CREDIT = "Natural Earth · GeoNames"


class Shape(Struct, frozen=True):
    type: Literal["box", "ring", "outline", "mark"]
    at: Point | tuple[Point, Point] | str
    """A point, two corners, or GeoJSON."""
    classes: str
    text: str = ""
    tip: str = ""
    key: str = ""
    """What a click on it sends. A shape with none cannot be clicked."""
    radius_km: float = 0
    rank: int = 0
    """A mark lies over those of a lower rank."""


class Viewport(Struct, frozen=True):
    lat: Annotated[float, Meta(ge=-90, le=90)]
    lon: Annotated[float, Meta(ge=-720, le=720)]
    zoom: Annotated[int, Meta(ge=MIN_ZOOM, le=MAX_ZOOM)]
    width: Pixels
    height: Pixels
    rem: Annotated[float, Meta(ge=6, le=100)]
    """The size of the page's type in pixels, which grows with the screen."""

    def _corner(self) -> Array:
        centre = mercator(np.array([(self.lon, self.lat)]))[0] * 256 * 2**self.zoom
        return np.asarray(centre - np.array((self.width, self.height)) / 2)

    def pixels(self, lon_lat: Array) -> Array:
        return np.asarray(mercator(lon_lat) * 256 * 2**self.zoom - self._corner())

    @property
    def box(self) -> tuple[float, float, float, float]:
        """West, south, east and north, within the one world that is drawn."""
        corners = self._corner() + np.array([(0, self.height), (self.width, 0)])
        (west, south), (east, north) = (
            (x * 360 - 180, degrees(atan(sinh(pi - 2 * pi * y))))
            for x, y in (corners / (256 * 2**self.zoom)).clip(0, 1).tolist()
        )
        return west, south, east, north


class Canvas:
    """`on_move` is first called when the map is ready to be drawn on."""

    def __init__(
        self,
        settings: Settings,
        on_move: Callable[[], Any],
        at: tuple[float, float, int] | None = None,
        tools: dict[str, Any] | None = None,
        options: dict[str, bool] | None = None,
    ) -> None:
        self.viewport: Viewport | None = None
        self._layers: dict[str, Sequence[Shape]] = {}
        self._on_move = on_move
        lat, lon, zoom = at or (25, 15, 2)
        limits = {"minZoom": MIN_ZOOM, "maxZoom": MAX_ZOOM, "maxBounds": ((-88, -260), (88, 260))}
        self.map = ui.leaflet(
            (lat, lon), zoom, options=limits | (options or {}), draw_control=tools or False, hide_drawn_items=True
        ).classes("map")
        self.map.clear_layers()  # NiceGUI starts with OpenStreetMap's servers.
        within = {"noWrap": True, "bounds": _WORLD}
        if settings.tile_url:
            credit = html.escape(settings.tile_attribution or "")
            self.map.tile_layer(url_template=settings.tile_url, options=within | {"attribution": credit})
        for sheet in () if settings.tile_url else Sheet:
            own = {"tileSize": TILE_PX, "className": f"sheet-{sheet}", "attribution": _CREDIT}
            own["pane"] = "shadowPane" if sheet is Sheet.LINES else "tilePane"  # borders lie over the squares
            self.map.tile_layer(url_template=f"/basemap/{sheet}/{{z}}/{{x}}/{{y}}.svg", options=within | own)
        self.map.on("init", lambda: self._call("follow"))
        self.map.on("map-moveend", self._moved, js_handler=f"() => emit(tocsin.viewport({self.map.id}))", throttle=0.1)

    def _call(self, function: str, *arguments: object) -> None:
        self.map.client.run_javascript(
            f"tocsin.{function}(...{msgspec.json.encode((self.map.id, *arguments)).decode()})"
        )

    def _moved(self, event: Any) -> Any:
        try:
            self.viewport = msgspec.convert(event.args, Viewport)
        except msgspec.ValidationError:
            return None  # The map is hidden, or between two zooms.
        return self._on_move()

    def draw(self, layer: str, shapes: Sequence[Shape]) -> None:
        if self.viewport and shapes != self._layers.get(layer, []):
            self._layers[layer] = shapes
            self._call("draw", layer, shapes)

    def fit(self, points: Iterable[Point], max_zoom: int) -> None:
        if corners := list(points):
            self._call("fit", corners, {"maxZoom": max_zoom, "padding": (48, 48), "animate": False})
