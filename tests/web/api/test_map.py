import random
from collections import defaultdict

import pytest

from tests.support import MODEL, PARIS, ms, scored, write
from tocsin.geo.grid import Grid
from tocsin.records import ModelInfo, Unplaced, UnplacedPost
from tocsin.store.upkeep import seal
from tocsin.store.week_tables import WeekTables

GRID = Grid()
CALM = (0.1, 0.1)


def reports(cell, count, when="2015-11-13T21:00", **fields):
    keys = (random.getrandbits(62) for _ in range(count))
    return [scored(key, when, author=key, wording=key, cell=cell, **fields) for key in keys]


def figures(web, **params):
    return {feature["id"]: feature["properties"] for feature in web.get("/cells", **params)["features"]}


def test_an_empty_store_has_an_empty_map(web):
    layer = web.get("/cells")
    assert (layer["features"], layer["hours_covered"], web.get("/weeks")["latest"]) == ([], 0, None)


def test_a_bare_query_shows_the_latest_week_and_tells_calm_from_no_data(web, writer):
    write(writer, reports(PARIS, 3) + reports(PARIS + 1, 2, scores=CALM))
    write(writer, reports(PARIS, 1, "2015-10-20T10:00", scores=(0.9,)), model=ModelInfo("old", "1", {"hate": 0.5}))
    write(writer, unplaced=[UnplacedPost(1, "table", ms("2015-11-17T10:00"), Unplaced.UNKNOWN)])
    layer = web.get("/cells")
    assert (layer["week"], layer["signal"], layer["hours_covered"]) == ("2015-W46", "violence", 1)
    ring = [[2.3, 48.85], [2.35, 48.85], [2.35, 48.9], [2.3, 48.9], [2.3, 48.85]]
    assert layer["features"][0]["geometry"]["coordinates"] == [ring]
    assert [(one["state"], one["voices"]) for one in figures(web).values()] == [("flagged", 3), ("calm", 0)]
    (unscored,) = figures(web, week="2015-10-20", signal="violence").values()
    assert (unscored["state"], unscored["voices"], unscored["posts"]) == ("unscored", None, 1)
    assert [web.get("/cells", week=week)["hours_covered"] for week in ("2015-W45", "2015-W47")] == [0, 1]
    assert len(web.get("/weeks")["weeks"]) == 5
    assert "Choose from hate, violence, airstrike" in web.get("/cells", 422, signal="riot")["detail"]
    profile = web.get(f"/cells/{PARIS}")
    assert (profile["place"], profile["weeks"][1]["signals"]["violence"]["voices"]) == ("Paris", 3)


def test_squares_agree_with_the_stored_cells_at_any_size_and_across_the_antimeridian(web, writer):
    pick = random.Random(1)
    cells = [GRID.cell(pick.uniform(-3, 3), (pick.uniform(177, 183) + 180) % 360 - 180) for _ in range(400)]
    write(writer, [post for cell in cells for post in reports(cell, pick.randint(1, 4), scores=(pick.random(), 0))])
    stored = web.store.cells("2015-W46", MODEL)
    for params, side in (({}, 0.05), ({"square_deg": 0.3}, 0.5), ({"limit": 100}, 1), ({"zoom": 2}, 5)):
        squares = defaultdict(list)
        for one in stored:
            squares[tuple(degrees // side for degrees in GRID.centre(one.cell))].append(one)
        whole = figures(web, **params)
        assert (web.get("/cells", **params)["square_deg"], len(whole)) == (side, len(squares))
        for members in squares.values():
            top = max(members, key=lambda one: one.signals["violence"].voices)
            shown, posts = whole[top.cell], sum(one.posts for one in members)
            assert (shown["voices"], shown["posts"]) == (top.signals["violence"].voices, posts)
            mean = sum(one.signals["violence"].mean * one.posts for one in members) / posts
            assert shown["mean"] == pytest.approx(mean, abs=1e-4)
    whole, part = figures(web, square_deg=1), figures(web, square_deg=1, bbox="179.5,-0.5,-179.5,0.5")
    assert len(part) == 4
    assert part.items() <= whole.items(), "a square's figures do not depend on the box"


def test_change_is_against_the_own_past_scaled_by_the_feed(web, writer):
    busy, quiet = PARIS, PARIS + 1
    write(writer, reports(busy, 20) + reports(quiet, 8) + reports(1, 52, scores=CALM))
    assert figures(web, view="change")[busy]["change"] is None
    for day in ("2015-11-05", "2015-10-20", "2015-09-01"):
        write(writer, reports(busy, 12, f"{day}T10:00") + reports(1, 28, f"{day}T10:00", scores=CALM))
    assert web.get("/cells", view="change")["past_weeks"] == ["2015-W43", "2015-W45"]
    shown = figures(web, view="change")
    assert [(shown[cell]["expected"], shown[cell]["change"]) for cell in (busy, quiet)] == [(24, -0.8), (0, 8)]
    assert [max(figures(web, view=view, square_deg=1)) for view in ("level", "change")] == [busy, quiet]


def test_the_kept_weeks_follow_every_write(web, writer):
    tables = WeekTables(web.store, max_cells=3)

    def check():
        table, stored = tables.get("2015-W46"), web.store.cells("2015-W46", MODEL)
        assert table.cells.tolist() == [one.cell for one in stored]
        assert table.voices[0].tolist() == [one.signals["violence"].voices for one in stored]
        return table

    for cell, when in ((9, "13T21"), (5, "13T21"), (9, "09T00"), (7, "15T23"), (9, "13T21")):
        write(writer, reports(cell, 2, f"2015-11-{when}:00"), replayed=False)
        assert check() is check()
    write(writer, reports(9, 1), replayed=False)
    assert seal(web.store, "2016-W01", lambda store, week: {})
    check()
    web.store.call("FLUSHDB")
    assert tables.get("2015-W46") is None
    write(web.store.writer("key"), reports(3, 9))
    kept = check()
    write(web.store.writer("key"), [post for cell in (1, 2, 3) for post in reports(cell, 1, "2015-12-01T10:00")])
    latest = tables.get("2015-W49")
    assert check() is not kept, "it made room"
    assert tables.get("2015-W49") is latest, "but not at the cost of the latest week"


def test_a_series_ends_with_the_last_posts_and_has_gaps_where_nothing_was_covered(web, writer):
    past = [post for hour in range(48) for post in reports(1, 1, f"2015-11-0{1 + hour // 24}T{hour % 24:02}:00")]
    write(writer, past + reports(PARIS, 4) + reports(PARIS, 1, "2015-11-11T10:00", scores=CALM))
    points = web.get(f"/cells/{PARIS}/series")["points"]
    assert [point["voices"] for point in points[-3:]] == [0, None, 4]
    assert (len(points), points[-1]["start"]) == (28, "2015-11-12T22:00:00Z")
    assert (
        "400 points" in web.get(f"/cells/{PARIS}/series", 422, **{"from": "2010-01-01", "to": "2015-01-01"})["detail"]
    )
    day = web.get(f"/cells/{PARIS}/series", **{"from": "2015-11-13", "to": "2015-11-14"})["points"]
    assert [(point["start"], point["voices"]) for point in day] == [("2015-11-13T00:00:00Z", 4)]
    web.get("/cells/0/series", 404)


def test_places_are_found_by_name_start_script_and_country(web):
    wanted = {"Aleppo": "Aleppo", "alep": "Aleppo", "Харьков": "Kharkiv", "Lebanon": "Beirut"}
    assert {query: web.get("/places", q=query)[0]["name"] for query in wanted} == wanted
    assert [web.get("/places", q=f"Tripoli, {area}")[0]["country"] for area in ("Lebanon", "LY")] == ["LB", "LY"]
    assert web.get("/places", q="<>") == []
