import json

import pyarrow.parquet as pq
import pytest
import shapely

from tests.export.world import ALEPPO, HOMS, at, exported
from tests.support import ms, write
from tocsin.errors import InputError
from tocsin.export.static import Static
from tocsin.export.template import Template
from tocsin.geo.grid import Grid
from tocsin.records import ModelInfo, Unplaced, UnplacedPost


def test_parquet_has_prio_grid_ids_and_nulls(store, writer, raster, tmp_path):
    dropped = UnplacedPost(3, "table", ms("2015-11-13T21:00"), Unplaced.OUTSIDE, Grid().cell(*HOMS))
    write(writer, [at((33.355813, 43.786124))], [dropped])
    write(
        writer,
        [at(ALEPPO, 4, when="2015-11-25T00:00", scores=(0.25,))],
        model=ModelInfo("b", "1" * 16, {"violence": 0.5}),
    )
    people = Static(f"people={raster([[7]], 37, 37, 1)}")
    table = pq.read_table(exported(store, tmp_path / "out.parquet", "35,32,46,38", statics=[people])[0])
    assert table.select(["week", "cell", "priogrid_gid", "posts", "airstrike_flagged", "people"]).to_pydict() == {
        "week": ["2015-W46", "2015-W46", "2015-W48"],
        "cell": [Grid().cell(*point) for point in (HOMS, (33.355813, 43.786124), ALEPPO)],
        "priogrid_gid": [179714, 177568, 181875],  # the first two as UCDP gives them
        "posts": [None, 1, 1],
        "airstrike_flagged": [None, 0, None],
        "people": [None, None, 7],
    }
    assert table["coverage"].to_pylist() == [0, 1 / 168, 1 / 168]
    assert [week["hours_covered"] for week in json.loads(table.schema.metadata[b"tocsin"])["weeks"]] == [1, 0, 1]


@pytest.mark.parametrize("like", [None, (3_200_000, -1_800_000, 50_000, "EPSG:3832")])
def test_geojson_outlines_hold_their_posts_on_both_sides_of_the_antimeridian(store, writer, raster, tmp_path, like):
    points = (-16.81, 179.51), (-16.81, -179.51)
    write(writer, [at(point, key, author=None) for key, point in enumerate(points)])
    area = {"template": Template(raster((6, 6), *like))} if like else {"bbox": "179,-17,-179,-16"}
    [path] = exported(store, tmp_path / "out.geojson", **area)
    features = json.loads(path.read_text(), parse_constant=pytest.fail)["features"]
    outlines = [shapely.geometry.shape(feature["geometry"]) for feature in features]
    assert all(outline.exterior.is_ccw and outline.area < 1 for outline in outlines)
    assert all(any(shapely.contains_xy(outlines, lon, lat)) for lat, lon in points)
    assert sum(feature["properties"]["posts"] for feature in features) == 2
    assert features[0]["properties"]["coordinated_share"] is None


@pytest.mark.parametrize("name", ["mine.geojson", "mine.parquet"])
def test_a_table_replaces_only_an_earlier_export(store, writer, tmp_path, name):
    write(writer, [at(ALEPPO)])
    (tmp_path / name).write_text("my area")
    with pytest.raises(InputError, match="not a Tocsin export"):
        exported(store, tmp_path / name)
    (tmp_path / name).unlink()
    assert exported(store, tmp_path / name) == exported(store, tmp_path / name, "0,0,1,1") == [tmp_path / name]
