"""Choosing an area on a map."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

import msgspec
import shapely
from msgspec import Meta, Struct

from tocsin.alerts.delivery import areas
from tocsin.alerts.delivery.areas import Area, Circle, Polygons, Route
from tocsin.errors import InputError
from tocsin.geo.places import KM_PER_DEGREE, Place
from tocsin.web.dashboard import kit, labels
from tocsin.web.dashboard.canvas import Canvas, Point, Shape
from tocsin.web.dashboard.frame import Frame
from tocsin.web.dashboard.kit import div, tag
from tocsin.web.dashboard.search import Search

_NAME = "The area drawn"
_RADIUS_KM, _BUFFER_KM = 25, 10
_REGION_ZOOM, _TOWN_ZOOM = 5, 8
_STYLE = {"shapeOptions": {"className": "area"}, "showArea": False}
_TOOLS = {
    "draw": dict.fromkeys(("polygon", "rectangle", "circle", "polyline"), _STYLE)
    | {"marker": False, "circlemarker": False},
}
_EMIT = """({layerType: type, layer}) =>
    emit({type, points: [layer._latlng ?? layer._latlngs].flat(2), metres: layer._mRadius})"""


class _Corner(Struct):
    lat: float
    lng: float


class _Sketch(Struct):
    type: Literal["polygon", "rectangle", "circle", "polyline"]
    points: Annotated[list[_Corner], Meta(min_length=1)]
    metres: float = 0

    def area(self) -> Area:
        points = [(min(max(at.lng, -180), 180), at.lat) for at in self.points]
        if self.type == "circle":
            return areas.circle(round(points[0][1], 3), round(points[0][0], 3), round(self.metres / 1000, 1))
        if self.type == "polyline":
            return areas.route(shapely.LineString(points), _NAME, _BUFFER_KM)
        return areas.polygons(shapely.Polygon(points), _NAME)


def _shapes(area: Area | None, classes: str) -> list[Shape]:
    if isinstance(area, Circle):
        return [Shape("ring", (area.lat, area.lon), classes, radius_km=area.radius_km)]
    if isinstance(area, Polygons | Route):
        return [Shape("outline", area.geojson, f"{classes} route" if isinstance(area, Route) else classes)]
    return []


def _corners(area: Area) -> list[Point]:
    if isinstance(area, Circle):
        reach = area.radius_km / KM_PER_DEGREE
        return [(area.lat - reach, area.lon - reach), (area.lat + reach, area.lon + reach)]
    if isinstance(area, Polygons | Route):
        west, south, east, north = shapely.from_geojson(area.geojson).bounds
        return [(south, west), (north, east)]
    return []


class Drawing:
    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self._area: Area | None = None
        self._existing: list[Shape] = []
        self._first_view: tuple[list[Point], int] | None = None
        with div("atlas"):
            with div("toolbar"):
                Search(frame, self._around)
            self.canvas = Canvas(frame.site.settings, self._moved, tools=_TOOLS)
            self.canvas.map.on("draw:created", self._drawn, js_handler=_EMIT)
            with div("legend chosen"):
                self._text = tag("p", aria_live="polite")
                with tag("label", "line") as self._reach:
                    self._km = tag("input", inputmode="decimal", maxlength=8)
                    kit.span("soft", "km")
                kit.on_value(self._km, "change", self._widen)
        self.choose(None)

    @property
    def area(self) -> Area:
        if self._area is None:
            raise InputError("No area is chosen. Draw one on the map, or find a town.")
        return self._area

    def choose(self, area: Area | None) -> None:
        self._area = area
        self._text.text = f"Area: {area}" if area else "Find a town, or draw a route or an area with the tools above."
        self._reach.visible = isinstance(area, Circle | Route)
        if isinstance(area, Circle | Route):
            km, name = (area.radius_km, "Radius") if isinstance(area, Circle) else (area.buffer_km, "Reach")
            kit.set_attributes(self._km, aria_label=f"{name} in km")
            kit.call(self._km, f"setRangeText('{km:g}', 0, 99)")
        self.canvas.draw("chosen", _shapes(area, "area"))

    def _drawn(self, event: Any) -> None:
        self.choose(msgspec.convert(event.args, _Sketch).area())

    async def _around(self, town: Place) -> None:
        self.choose(areas.circle(town.lat, town.lon, _RADIUS_KM, ", ".join(filter(None, (town.name, town.country)))))
        self.look_at([self.area])

    def _widen(self, typed: str) -> None:
        try:
            km = float(typed)
            if isinstance(area := self._area, Circle):
                self._area = areas.circle(area.lat, area.lon, km, area.place)
            elif isinstance(area, Route):
                self._area = areas.route(shapely.from_geojson(area.geojson), _NAME, km)
        except ValueError:
            raise InputError(f'"{typed}" is no distance. Give it in km, like 25.') from None
        finally:
            self.choose(self._area)

    def look_at(self, chosen: Iterable[Area]) -> None:
        corners = [corner for area in chosen for corner in _corners(area)]
        if self.canvas.viewport:
            self.canvas.fit(corners, _TOWN_ZOOM)
        else:
            self._first_view = corners, _TOWN_ZOOM

    def start_at(self, points: list[Point]) -> None:
        """Where the map opens, unless it is open already or a town was picked meanwhile."""
        if not (self.canvas.viewport or self._first_view):
            self._first_view = points, _REGION_ZOOM

    def show_existing(self, existing: Iterable[Area]) -> None:
        self._existing = [shape for area in existing for shape in _shapes(area, "area existing")]
        self.canvas.draw("existing", self._existing)

    async def _moved(self) -> None:
        if self._first_view:
            self.canvas.fit(*self._first_view)
            self._first_view = None
        if seen := self.canvas.viewport:
            self.canvas.draw("chosen", _shapes(self._area, "area"))
            self.canvas.draw("existing", self._existing)
            self.canvas.draw("names", await self._frame.read(labels.labels, seen))
