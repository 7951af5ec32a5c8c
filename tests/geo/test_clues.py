import math

import pytest

from tocsin.errors import InputError
from tocsin.records import Basis, Clues, Location, PlaceTag, Unplaced

BEIRUT_BOX = (35.46, 33.86, 35.54, 33.91)
EVERYTHING = Clues(lat=48.86, lon=2.35, tag=PlaceTag(box=BEIRUT_BOX), profile="Nairobi", home="Kherson")


@pytest.mark.parametrize(
    ("basis", "town"), list(zip(Basis, ["Homs", "Paris", "Beirut", "Nairobi", "Kherson"], strict=True))
)
def test_the_first_basis_in_the_order_wins(open_locator, basis, town):
    found = open_locator([basis, *(other for other in Basis if other is not basis)]).locate("Fire in Homs", EVERYTHING)
    assert (found.basis, found.place) == (basis, town)


def test_a_basis_left_out_is_never_used(where, open_locator):
    thesis = open_locator([Basis.GPS, Basis.PROFILE])
    assert where("Fire in Homs", thesis, home="Kherson") == "unplaced"


def test_a_coarse_clue_gives_way_to_a_precise_one(where):
    assert where("War in Syria", profile="Lebanon") == "too coarse"
    assert where("War in Syria", profile="Lebanon", home="Homs") == "Homs/SY"


@pytest.mark.parametrize(
    "clues", [{"profile": "Beirut"}, {"profile": "🇱🇧"}, {"home": "Lebanon"}, {"lat": 34.4, "lon": 35.85}]
)
def test_weaker_clues_choose_among_namesakes(where, clues):
    assert where("اشتباكات في طرابلس") == "Tripoli/LY"
    assert where("اشتباكات في طرابلس", **clues) == "Tripoli/LB"


def test_gps_keeps_its_exact_point(locator):
    assert locator.locate("", Clues(lat=48.8912, lon=2.3871)) == Location(48.8912, 2.3871, Basis.GPS, "Paris", "FR")


@pytest.mark.parametrize("point", [(90, 0), (-90, 180), (0, -180), (0, -30)])
def test_gps_far_from_any_town_has_no_name(locator, point):
    assert locator.locate("", Clues(*point)) == Location(*point, Basis.GPS)


@pytest.mark.parametrize("point", [(0, 0), (91, 0), (10, 181), (math.nan, 5), (10, None)])
def test_these_are_no_location(locator, point):
    assert locator.locate("", Clues(*point)) is Unplaced.UNKNOWN


def test_nearest_prefers_a_city_to_its_districts_but_not_to_its_neighbours(locator):
    assert locator.nearest(48.825, 2.375).name == "Paris"
    assert locator.nearest(48.80, 2.13).name == "Versailles"


def test_nearest_reaches_further_only_when_asked(locator):
    assert locator.nearest(34.2, 38.6) is None
    assert locator.nearest(34.2, 38.6, within_km=150).name == "Tadmur"


@pytest.mark.parametrize(
    ("tag", "result"),
    [
        (PlaceTag("Beirut", "LB", BEIRUT_BOX), "Beirut/LB"),
        (PlaceTag("Paris", "FR", (1.4, 48.1, 3.6, 49.2)), "too coarse"),
        (PlaceTag(box=(-180, 10, 180, 10.1)), "too coarse"),
        (PlaceTag(box=(0, 0, 0, 0)), "unplaced"),
        (PlaceTag("Tripoli", "LB"), "Tripoli/LB"),
        (PlaceTag(country="LB"), "too coarse"),
    ],
)
def test_place_tags(where, tag, result):
    assert where(tag=tag) == result


def test_a_box_may_cross_the_antimeridian(locator):
    found = locator.locate("", Clues(tag=PlaceTag(box=(179.96, -16.85, -179.94, -16.75))))
    assert (found.lat, found.lon) == pytest.approx((-16.8, -179.99))


@pytest.mark.parametrize(
    ("profile", "result"),
    [
        ("Long Beach, CA", "Long Beach/US"),
        ("london, ontario", "London/CA"),
        ("Honolulu Hi", "Honolulu/US"),
        ("Washington, D.C.", "Washington/US"),
        ("NYC", "New York City/US"),
        ("Москва", "Moscow/RU"),
        ("Україна, Львів", "Lviv/UA"),
        ("جدة، السعودية", "Jeddah/SA"),
        ("Tripoli 🇱🇧", "Tripoli/LB"),
        ("𝗟𝗮𝗴𝗼𝘀", "Lagos/NG"),
        ("Singapore", "Singapore/SG"),
        ("ÜT: 33.513,36.292", "Damascus/SY"),
        ("34.60°S, 58.38°W", "Buenos Aires/AR"),
        ("N 40°44' 0'' / W 73°59' 0''", "New York City/US"),
        ("Texas, USA", "too coarse"),
        ("🇺🇦", "too coarse"),
        ("London / Nairobi", "unplaced"),
        ("0.0, 0.0", "unplaced"),
        ("Earth", "unplaced"),
        ("Hell", "unplaced"),
        ("somewhere over the rainbow", "unplaced"),
    ],
)
def test_profiles(where, profile, result):
    assert where(profile=profile) == result


def test_an_unknown_area_of_interest_is_refused(open_locator):
    with pytest.raises(InputError, match="'Narnia' is not a known country or province"):
        open_locator(interest=["Narnia"])
