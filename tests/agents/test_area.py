import json

import pytest

from tocsin.agents.area import parse_area
from tocsin.errors import InputError
from tocsin.records import Basis, Location

ALEPPO = Location(36.2, 37.16, Basis.TEXT, "Aleppo", "SY")
PARIS = Location(48.85, 2.35, Basis.TEXT, "Paris", "FR")
SQUARE = {"type": "Polygon", "coordinates": [[[35, 32], [42, 32], [42, 37], [35, 37], [35, 32]]]}
FEATURE = {"type": "Feature", "properties": {}, "geometry": SQUARE}


def saved(tmp_path, content):
    (tmp_path / "area.geojson").write_text(json.dumps(content), encoding="utf-8-sig")
    return str(tmp_path / "area.geojson")


@pytest.mark.parametrize(
    "area",
    ["sy", "Iraq, SYR", "35,32,42,37", SQUARE, FEATURE, {"type": "FeatureCollection", "features": [FEATURE] * 2}],
)
def test_each_way_to_give_an_area(tmp_path, area):
    holds = parse_area(area if isinstance(area, str) else saved(tmp_path, area)).holds
    assert (holds(ALEPPO), holds(PARIS)) == (True, False)


def test_a_box_may_cross_the_antimeridian():
    holds = parse_area("177,-20,-178,-15").holds
    assert [holds(Location(-17, lon, Basis.GPS)) for lon in (179, -179, 0)] == [True, True, False]


def test_a_point_in_open_country_is_not_dropped():
    assert parse_area("SY").holds(Location(34.2, 39.5, Basis.GPS))


@pytest.mark.parametrize(
    ("area", "message"),
    [
        ("SY,Atlantis", '"Atlantis" is no country and no file'),
        ("1,2,3", "not four numbers"),
        ({"type": "Point", "coordinates": [1, 2]}, "must hold polygons"),
        ({"type": "Polygon", "coordinates": [[[0, 0], [4e6, 0], [0, 4e6], [0, 0]]]}, "in degrees"),
        ({"posts": []}, "is not GeoJSON"),
    ],
)
def test_a_bad_area_is_refused(tmp_path, area, message):
    with pytest.raises(InputError, match=message):
        parse_area(area if isinstance(area, str) else saved(tmp_path, area))
