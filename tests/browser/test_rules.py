"""What the pages decide, with no browser."""

import re

import numpy as np
import pytest
import shapely
from msgspec.structs import replace

from tests.support import ms
from tocsin.alerts.incident import SOURCE_SILENT, Incident, Kind, Severity, Status, Verdict
from tocsin.web.dashboard import alerts, words
from tocsin.web.dashboard.basemap.tiles import TILE_PX, Sheet, mercator, tile
from tocsin.web.dashboard.condition import condition
from tocsin.web.dashboard.feeds import feeds_of
from tocsin.web.dashboard.pulse import Beat
from tocsin.web.dashboard.watch.address import Address
from tocsin.web.service.maps import Calendar
from tocsin.web.service.status import Collector, Feeds, Source
from tocsin.weeks import HOUR_MS

NOW = ms("2026-03-06T12:00")
ALERT = Incident(
    id="R1",
    kind=Kind.REPORT,
    signal="violence",
    place="Goma",
    severity=Severity.LOW,
    observed=3,
    expected=0.1,
    raised_ms=NOW,
    updated_ms=NOW,
    until_ms=NOW,
)
SILENT = replace(ALERT, kind=Kind.FEED, signal=SOURCE_SILENT, place="x")


@pytest.mark.parametrize(
    ("alive", "detecting", "age_h", "raised", "tone", "summary"),
    [
        ({"x": True, "file": True}, True, 0, [], "good", "2 feeds alive"),
        ({}, True, 0, [], "good", "Posts arriving"),
        ({"x": False, "file": True}, True, 0, [], "partial", "1 feed silent"),
        ({"x": True, "file": True}, True, 0, [SILENT], "partial", "1 feed silent"),
        ({"file": True}, True, 0, [replace(SILENT, verdict=Verdict.DISMISSED)], "good", "1 feed alive"),
        (
            {"x:host": True, "file:a": True},
            True,
            0,
            [replace(SILENT, verdict=Verdict.DISMISSED)],
            "partial",
            "1 feed silent",
        ),
        ({"x:host": False, "file:a": True}, True, 0, [SILENT], "partial", "1 feed silent"),
        ({"x:host": True}, True, 0, [SILENT], "bad", "No posts arriving"),
        ({}, False, 0, [], "bad", "Detector stopped"),
        ({"x": False}, True, 0, [], "bad", "No posts arriving"),
        ({"x": True}, True, 3, [], "bad", "No posts arriving"),
        ({}, True, 3, [], "bad", "No posts arriving"),
        ({"x": True}, False, 0, [], "bad", "Detector stopped"),
        ({}, False, 48, [], "still", "Archive to 4 Mar 2026"),
        ({"x": True}, True, None, [], "partial", "No posts yet"),
    ],
)
def test_all_is_well_only_while_fresh_posts_are_being_watched(alive, detecting, age_h, raised, tone, summary):
    collectors = [Collector(name, state, NOW, NOW) for name, state in alive.items()]
    feeds = Feeds(NOW, False, detecting, None if age_h is None else NOW - age_h * HOUR_MS, collectors, [])
    state = condition(Beat(feeds, Calendar([], [], None, [], {}), {alert.id: alert for alert in raised}))
    assert (state.tone, state.summary, bool(state.advice)) == (tone, summary, tone != "good")


@pytest.mark.parametrize(("hours", "weeks", "headline"), [(1, 1, "Still learning"), (24, 1, ""), (1, 5, "")])
def test_a_store_on_its_first_day_says_that_it_misses_small_bursts(hours, weeks, headline):
    feeds = Feeds(NOW, False, True, NOW, [], [Source("table", [0] * (48 - hours) + [9] * hours)])
    covered = [f"2026-W{10 - back:02}" for back in range(weeks)]
    assert condition(Beat(feeds, Calendar(covered, covered, None, [], {}), {})).headline == headline


def test_a_feed_that_died_within_this_hour_is_not_said_to_have_posted_just_now():
    feeds = Feeds(NOW + HOUR_MS // 2, False, True, NOW + HOUR_MS, [Collector("x:host", False, NOW, NOW)], [])
    assert "6 Mar 2026 12:00" in condition(Beat(feeds, Calendar([], [], None, [], {}), {})).advice


def test_a_collector_is_listed_with_the_posts_and_the_silence_of_its_platform():
    names = ("x:api.x.com", "mastodon:a.org", "mastodon:b.org", "file:/posts.csv")
    sources = [Source("x", [5, 0]), Source("mastodon", [2, 3]), Source("table", [1, 0])]
    feeds = Feeds(NOW, False, True, NOW, [Collector(name, True, NOW, NOW) for name in names], sources)
    rows = feeds_of(Beat(feeds, Calendar([], [], None, [], {}), {SILENT.id: SILENT}))
    assert [(row.name, row.state, row.posted, row.hourly) for row in rows] == [
        ("file:/posts.csv", "Alive", "just now", None),
        ("mastodon", "Its feeds together", "in the hour from 6 Mar 11:00", [2, 3]),
        ("mastodon:a.org", "Alive", "just now", None),
        ("mastodon:b.org", "Alive", "just now", None),
        ("table", "From a file or the API", "in the hour from 6 Mar 10:00", [1, 0]),
        ("x:api.x.com", "Silent", "just now", [5, 0]),
    ]


def test_the_queue_has_open_alerts_first_then_the_severest_then_the_latest():
    ordered = [
        replace(ALERT, severity=Severity.MEDIUM, raised_ms=0),
        ALERT,
        replace(ALERT, raised_ms=1),
        replace(ALERT, severity=Severity.HIGH, status=Status.CLOSED),
        replace(ALERT, severity=Severity.HIGH, verdict=Verdict.RETRACTED),
    ]
    assert alerts.by_urgency(reversed(ordered)) == ordered


def test_a_brief_has_what_closed_in_its_shift_but_not_what_was_ruled_on_long_after():
    closed = replace(ALERT, status=Status.CLOSED, updated_ms=NOW + 30 * HOUR_MS)
    assert alerts.in_shift(closed, NOW + 24 * HOUR_MS, NOW + 36 * HOUR_MS)
    assert not alerts.in_shift(closed, NOW - 12 * HOUR_MS, NOW - 1)
    assert not alerts.in_shift(
        replace(closed, updated_ms=NOW + 500 * HOUR_MS), NOW + 495 * HOUR_MS, NOW + 507 * HOUR_MS
    )


def test_a_post_runs_the_way_that_most_of_its_letters_do():
    assert words.direction("RT @…: قصف على حلب https://example.org/a-long-latin-address") == "rtl"
    assert words.direction("حلب under heavy shelling") == "ltr"


def test_a_damaged_link_keeps_its_sound_parts():
    address = Address.parse({"week": "2015-11-13", "zoom": "99", "lat": "nan", "lon": "2.5", "view": "<b>", "x": "1"})
    assert address.url == "/?week=2015-W46&lon=2.5"
    assert address.position is None


@pytest.mark.parametrize(
    ("lat", "lon", "is_land"),
    [(36.2, 37.16, True), (35.1, 33.3, True), (34, 30, False), (42, 50.5, False), (-1, 33, False), (-33.5, 150, True)],
    ids=["Aleppo", "Cyprus", "Mediterranean", "Caspian", "Lake Victoria", "New South Wales"],
)
@pytest.mark.parametrize("zoom", [3, 9])
def test_tiles_put_land_and_water_where_they_are(lat, lon, is_land, zoom):
    index, within = np.divmod(mercator(np.array([(lon, lat)]))[0] * 256 * 2**zoom, TILE_PX)
    paths = re.findall(r"M([-\d. ]+)", tile(Sheet.LAND, zoom, *map(int, index)))
    rings = [np.array(path.split(), float).reshape(-1, 2) for path in paths]
    assert sum(shapely.contains_xy(shapely.Polygon(ring), *within) for ring in rings if len(ring) > 3) % 2 == is_land
