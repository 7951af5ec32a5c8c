"""The areas that one can subscribe to, and whether an incident touches them."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import numpy as np
import shapely
from geopy.distance import geodesic
from msgspec import Struct

from tocsin.alerts.incident import Incident
from tocsin.errors import InputError
from tocsin.geo import zones
from tocsin.geo.grid import Grid

MAX_GEOJSON_MB = 5
MAX_POINTS = 50_000
MAX_RADIUS_KM = 2000
MAX_LEG_KM = 5000
_EARTH_KM = 6371

Point = tuple[float, float]
"""Latitude and longitude."""


class Everywhere(Struct, frozen=True, tag="everywhere"):
    def __str__(self) -> str:
        return "everywhere"


class Countries(Struct, frozen=True, tag="countries"):
    codes: tuple[str, ...]

    def __str__(self) -> str:
        return ", ".join(self.codes)


class Circle(Struct, frozen=True, tag="circle"):
    lat: float
    lon: float
    radius_km: float
    place: str = ""

    def __str__(self) -> str:
        point = f"{self.lat:g}, {self.lon:g}"
        return f"{self.radius_km:g} km around " + (f"{self.place} ({point})" if self.place else point)


class Polygons(Struct, frozen=True, tag="polygons"):
    geojson: str

    def __str__(self) -> str:
        return f"polygon near {_middle(self.geojson)}"


class Route(Struct, frozen=True, tag="route"):
    geojson: str
    buffer_km: float

    def __str__(self) -> str:
        return f"{self.buffer_km:g} km along a route through {_middle(self.geojson)}"


Area = Everywhere | Countries | Circle | Polygons | Route
"""Make one with the functions below, which check it."""


def _middle(geojson: str) -> str:
    inside = shapely.from_geojson(geojson).representative_point()
    return f"{inside.y:.2f}, {inside.x:.2f}"


def _reach(km: float, name: str) -> float:
    if not 0 < km <= MAX_RADIUS_KM:
        raise InputError(f"A {name} of {km:g} km is out of range. Give more than 0 and at most {MAX_RADIUS_KM:,}.")
    return km


def _small(shape: zones.Shape, name: str) -> zones.Shape:
    if shapely.get_num_coordinates(shape) > MAX_POINTS:
        raise InputError(f"{name} has more than {MAX_POINTS:,} points. Simplify it.")
    return shapely.force_2d(shape)


def countries(names: Iterable[str]) -> Countries:
    try:
        return Countries(zones.country_codes(list(names) or [""]))
    except KeyError as unknown:
        raise InputError(f'"{unknown.args[0]}" is no country. Give its English name or a code such as SY.') from None


def circle(lat: float, lon: float, radius_km: float, place: str = "") -> Circle:
    if not (abs(lat) <= 90 and abs(lon) <= 180):
        raise InputError(f"{lat:g}, {lon:g} is off the globe. Give the latitude first, then the longitude.")
    return Circle(lat, lon, _reach(radius_km, "radius"), place)


def polygons(shape: zones.Shape, name: str) -> Polygons:
    return Polygons(shapely.to_geojson(zones.polygons(_small(shape, name), name)))


def route(shape: zones.Shape, name: str, buffer_km: float) -> Route:
    lines = zones.lines(_small(shape, name), name)
    if _Arcs(lines).longest_km > MAX_LEG_KM:
        raise InputError(f"{name} has a leg of over {MAX_LEG_KM:,} km. Add points along the way.")
    return Route(shapely.to_geojson(lines), _reach(buffer_km, "buffer"))


def _vectors(lon_lat: np.ndarray) -> np.ndarray:
    lon, lat = np.radians(lon_lat).T
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=-1)


class _Arcs:
    """Lines as great-circle arcs, which know nothing of the antimeridian or the poles."""

    def __init__(self, lines: zones.Shape) -> None:
        points, line = shapely.get_coordinates(shapely.get_parts(lines), return_index=True)
        self._corners = _vectors(points)
        starts, ends = self._corners[:-1], self._corners[1:]
        legs = line[:-1] == line[1:]
        self.longest_km = _EARTH_KM * np.arccos((starts * ends).sum(axis=1)[legs].clip(-1, 1)).max(initial=0)
        poles = np.cross(starts, ends)
        sines = np.linalg.norm(poles, axis=1)
        legs &= sines > 1e-9
        self._poles = poles[legs] / sines[legs, None]
        self._onwards, self._backwards = np.cross(self._poles, starts[legs]), np.cross(ends[legs], self._poles)

    def distance_km(self, point: Point) -> float:
        """The nearest point is found on the sphere, and the way to it measured on the ellipsoid."""
        here = _vectors(np.array(point[::-1]))
        poles = self._poles[(self._onwards @ here > 0) & (self._backwards @ here > 0)]
        feet = here - (poles @ here)[:, None] * poles
        candidates = np.vstack([self._corners, feet / np.linalg.norm(feet, axis=1, keepdims=True)])
        x, y, z = candidates[(candidates @ here).argmax()]
        return float(geodesic(point, np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]).tolist()).km)


def gauge(area: Circle | Polygons | Route) -> Callable[[Point], float]:
    """Makes a function that says how many km outside the area a point is: 0 or less inside."""
    if isinstance(area, Circle):
        return lambda point: float(geodesic(point, (area.lat, area.lon)).km) - area.radius_km
    shape = shapely.from_geojson(area.geojson)
    if isinstance(area, Route):
        legs = _Arcs(shape)
        return lambda point: legs.distance_km(point) - area.buffer_km
    # A polygon's edges are straight in degrees, as GeoJSON defines them. Short arcs follow such a line.
    step = max(0.5, shape.length / MAX_POINTS)
    edges = _Arcs(shapely.segmentize(shape.boundary, step))
    shapely.prepare(shape)
    return lambda point: 0 if shapely.intersects_xy(shape, point[1], point[0]) else edges.distance_km(point)


def matcher(area: Area) -> Callable[[Incident, Grid], bool]:
    """An incident is only known to its cells, so an area that is smaller than a cell must still hear of it."""
    if isinstance(area, Everywhere):
        return lambda incident, grid: True
    if isinstance(area, Countries):
        return lambda incident, grid: incident.country in area.codes
    outside_km = gauge(area)

    def touches(incident: Incident, grid: Grid) -> bool:
        if incident.lat is None or incident.lon is None:
            return False
        corner_km = np.radians(grid.cell_deg / 2) * _EARTH_KM * np.hypot(1, np.cos(np.radians(incident.lat)))
        gap_km = outside_km((incident.lat, incident.lon))
        if gap_km > incident.radius_km + corner_km:
            return False
        return gap_km <= 0 or any(outside_km(grid.centre(cell)) <= corner_km for cell in incident.cells)

    return touches
