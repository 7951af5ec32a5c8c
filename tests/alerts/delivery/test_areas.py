import json

import pytest
from geopy.distance import geodesic
from hypothesis import given
from hypothesis import strategies as st

from tests.alerts.delivery.world import incident
from tocsin.alerts.delivery import areas
from tocsin.errors import InputError
from tocsin.geo.grid import Grid
from tocsin.geo.zones import parse_geojson

GRID = Grid()


def shape(kind, coordinates):
    return parse_geojson(json.dumps({"type": kind, "coordinates": coordinates}).encode(), "it", areas.MAX_GEOJSON_MB)


def ring(west, south, east, north):
    return [[west, south], [east, south], [east, north], [west, north], [west, south]]


def polygon(*rings):
    return areas.polygons(shape("Polygon", rings), "it")


def hears(area, *points):
    cells = [GRID.cell(*point) for point in points]
    found = (incident(cells=(cell,), lat=GRID.centre(cell)[0], lon=GRID.centre(cell)[1]) for cell in cells)
    return [areas.matcher(area)(one, GRID) for one in found]


@pytest.mark.parametrize(
    "area",
    [
        areas.circle(-17, 179.9, 150),
        polygon(ring(178, -18, -178, -16)),
        polygon(ring(178, -18, 182, -16)),
        areas.polygons(shape("MultiPolygon", [[ring(178, -18, 180, -16)], [ring(-180, -18, -178, -16)]]), "it"),
        areas.route(shape("LineString", [[178, -17, 5], [-178, -17, 9]]), "it", 10),
    ],
)
def test_across_the_antimeridian(area):
    assert hears(area, (-17, 179), (-17, -179), (-17, 0), (-17, 170), (-19, 180)) == [True, True, False, False, False]


@pytest.mark.parametrize("box", [(-180, -90, 180, 90), (-179, -80, 179, 80), (-180, 0, 180, 30), (-130, 0, 60, 30)])
def test_a_wide_polygon_is_not_taken_for_a_crossing(box):
    assert hears(polygon(ring(*box)), (10, 0), (10, -100)) == [True, True]


def test_a_hole_is_outside():
    area = polygon(ring(170, 0, -170, 20), ring(-178, 8, -174, 12))
    assert hears(area, (10, -176), (10, -179)) == [False, True]


def test_an_area_smaller_than_a_cell_hears_of_its_cell():
    for area in (polygon(ring(37.151, 36.201, 37.152, 36.202)), areas.circle(36.201, 37.151, 0.1)):
        assert hears(area, (36.24, 37.19), (36.34, 37.19)) == [True, False]


def test_the_parts_of_a_route_are_not_joined():
    area = areas.route(shape("MultiLineString", [[[30, 10], [31, 10], [31, 10]], [[35, 10], [36, 10]]]), "it", 5)
    assert hears(area, (10, 30.5), (10, 33)) == [True, False]


@given(st.floats(-89, 89), st.floats(-180, 180), st.floats(0, 360), st.floats(1, 500), st.floats(0.1, 300))
def test_distance_from_a_leg_agrees_with_the_ellipsoid(lat, lon, bearing, half_km, aside_km):
    def go(km, turn):
        point = geodesic(kilometers=km).destination((lat, lon), bearing + turn)
        return point.latitude, point.longitude

    area = areas.route(shape("LineString", [go(half_km, 0)[::-1], go(half_km, 180)[::-1]]), "it", 1)
    assert areas.gauge(area)(go(aside_km, 90)) + 1 == pytest.approx(aside_km, abs=0.1)
    assert areas.gauge(area)(go(half_km + aside_km, 0)) + 1 == pytest.approx(aside_km, abs=0.1)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: areas.circle(100, 36, 5), "latitude first"),
        (lambda: areas.circle(36, 37, float("nan")), "out of range"),
        (lambda: areas.countries(["SY", "Atlantis"]), '"Atlantis" is no country'),
        (lambda: polygon([[0, 0], [1, 1], [2, 2], [0, 0]]), "enclose an area"),
        (lambda: polygon(ring(0, 0, 4e6, 4e6)), "in degrees"),
        (lambda: areas.route(shape("Polygon", [ring(0, 0, 1, 1)]), "it", 5), "must hold lines"),
        (lambda: areas.route(shape("LineString", [[0, 0], [180, 0]]), "it", 5), "a leg of over"),
        (lambda: areas.route(shape("LineString", [[0, 0], [1, 1]] * 25_001), "it", 5), "more than 50,000 points"),
        (lambda: parse_geojson(b'{"type":"GeometryCollection","geometries":[' * 10**5 + b"]}" * 10**5, "it", 5), "not"),
        (lambda: parse_geojson(bytes(5_000_001), "it", areas.MAX_GEOJSON_MB), "over 5 MB"),
    ],
)
def test_a_bad_area_is_refused(make, message):
    with pytest.raises(InputError, match=message):
        make()
