import tracemalloc
from datetime import date

import numpy as np
import pytest

from tests.export.world import ALEPPO, HOMS, SYRIA, at, exported, near, tensor
from tests.support import ms, write
from tocsin.errors import InputError
from tocsin.events.catalogue import EventFile, read_events
from tocsin.events.filters import Filter
from tocsin.export.static import Static
from tocsin.export.template import Template
from tocsin.geo.grid import Grid
from tocsin.records import Unplaced, UnplacedPost

nan = np.nan


def test_events_are_counted_up_to_the_end_of_each_week_that_the_file_covers(store, writer, tmp_path):
    write(writer, [at(ALEPPO)])
    days = {"2015-10-18": 1, "2015-10-19": 1, "2015-11-09": 2, "2015-11-15": 3, "2015-11-16": 7, "2015-11-23": 1}
    rows = "".join(f"{day},{HOMS[0]},{HOMS[1]},{deaths}\n" for day, deaths in days.items())
    (tmp_path / "ged.csv").write_text(f"date,lat,lon,best\n{rows}2015-11-10,1,1,9\n")
    names = ["events", "event_deaths", "events_4w", "events_52w"]

    def channels(**said):
        events = read_events(EventFile(tmp_path / "ged.csv", **said))
        return tensor(store, tmp_path, SYRIA, None, "2015-W48", events=events).sel(channel=names)

    features = channels()
    np.testing.assert_equal(near(features, HOMS).values, [[2, 5, 3, nan], [1, 7, 3, nan], [nan] * 4])
    np.testing.assert_equal(near(features, ALEPPO).values, [[0, 0, 0, nan], [0, 0, 0, nan], [nan] * 4])
    features = channels(dates=(date(2014, 1, 1), date(2015, 12, 31)))
    assert features.sum(["y", "x"], skipna=False).values.tolist() == [[2, 5, 3, 4], [1, 7, 3, 5], [1, 1, 4, 6]]


def test_an_event_of_several_days_is_in_no_week_before_its_end(store, writer, tmp_path):
    write(writer, [at(ALEPPO)])
    place = f"{HOMS[0]},{HOMS[1]}"
    rows = f"2015-11-09,2015-11-09,{place},1\n2015-11-09,2015-11-17,{place},40\n2015-11-30,,1,1,1\n"
    (tmp_path / "ged.csv").write_text(f"date_start,date_end,lat,lon,best\n{rows}")
    events = read_events(EventFile(tmp_path / "ged.csv", keep=[Filter.SEVERAL_DAYS]))
    features = tensor(store, tmp_path, SYRIA, None, "2015-W47", events=events)
    assert near(features, HOMS).sel(channel=["events", "event_deaths"]).values.tolist() == [[1, 1], [1, 40]]


def test_a_density_is_averaged_and_a_head_count_keeps_its_total(store, writer, raster, tmp_path):
    write(writer, [at((5, 5)), at((5, 5), 2, when="2015-11-25T00:00")])
    values = np.random.default_rng(0).uniform(1, 100, (60, 60)).round()
    values[0, 0] = -9
    path = raster(values, 0, 15, 0.25, nodata=-9)
    statics = [Static(f"density={path}"), Static(f"people={path}", total=True)]
    for week in tensor(store, tmp_path, "0,0,15,30", statics=statics):
        density, people = week.sel(channel=["density", "people"]).values
        np.testing.assert_allclose(density[300:], np.where(values < 0, nan, values).repeat(5, 0).repeat(5, 1), 1e-5)
        assert np.isnan(density[:300]).all()
        assert np.array_equal(np.isnan(people), np.isnan(density))
        assert np.nansum(people) == pytest.approx(values.sum() + 9, 1e-5)


def test_a_static_raster_reaches_across_the_antimeridian(store, writer, raster, tmp_path):
    write(writer, [at((0.5, 179.5))])
    path = raster(np.tile(np.arange(360), (180, 1)), -180, 90, 1)
    for total, share in ((False, 1), (True, 400)):
        features = tensor(store, tmp_path, "178,0,-178,1", statics=[Static(f"column={path}", total)])
        np.testing.assert_allclose(
            features.sel(channel="column").values[0, 0] * share, np.repeat([358, 359, 0, 1], 20), atol=0.01
        )


@pytest.mark.parametrize("west", [0, -179, 171])
def test_a_head_count_is_whole_on_a_template_that_crosses_its_seam(raster, west):
    people = Static(f"people={raster(np.ones((180, 360)), -180, 90, 1)}", total=True)
    template = Template(raster((3, 180), west, 10, 2, name="template.tif"))
    np.testing.assert_allclose(people.tile(template, 0, 0), 4, 1e-5)


def test_a_head_count_is_not_inflated_by_an_export_of_nearly_all_of_it(raster):
    people = Static(f"people={raster(np.ones((60, 60)), 30, 10, 0.01)}", total=True)
    template = Template(raster((28, 28), 30, 10, 0.02, name="template.tif"))
    np.testing.assert_allclose(people.tile(template, 0, 0), 4, 1e-5)


def test_a_head_count_reaches_another_projection(raster):
    people = Static(f"people={raster(np.ones((20, 20)), 37, 36, 0.1)}", total=True)
    template = Template(raster((50, 50), 150_000, 4_100_000, 10_000, "EPSG:32637", "template.tif"))
    assert np.nansum(people.tile(template, 0, 0)) == pytest.approx(400, 1e-3)


def test_a_static_raster_needs_a_name_of_its_own(store, writer, raster, tmp_path):
    write(writer, [at(ALEPPO)])
    path = raster((2, 2), 0, 2, 0.5)
    for choice, message in ((path, "must look like"), (f"posts={path}", "is taken"), (f"lat={path}", "is taken")):
        with pytest.raises(InputError, match=message):
            tensor(store, tmp_path, statics=[Static(str(choice))])


@pytest.mark.parametrize("name", ["out.zarr", "out.tif", "out.parquet", "out.geojson"])
def test_a_suppressed_cell_leaves_no_trace(store, writer, tmp_path, name):
    def files():
        exported(store, tmp_path / "out" / name, min_authors=3)
        return {path: path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file()}

    write(writer, [at(point, key, author=key) for key, point in enumerate([ALEPPO] * 3 + [HOMS] * 3)])
    without = files()
    outside = UnplacedPost(99, "table", ms("2015-11-13T21:00"), Unplaced.OUTSIDE, Grid().cell(35.5, 37))
    witnesses = [at((35, 37), key, author=key % 2) for key in range(10, 20)] + [at((-33, -70), 20)]
    write(writer, [*witnesses, *(at((35.2, 37), key, author=None) for key in range(30, 40))], [outside])
    assert files() == without


def test_what_is_suppressed_is_missing(store, writer, tmp_path):
    write(writer, [at(point, key, author=key) for key, point in enumerate([ALEPPO] * 3 + [HOMS] * 2)])
    features = tensor(store, tmp_path, SYRIA, min_authors=3)[0]
    assert near(features, ALEPPO).sel(channel="authors") == 3
    assert near(features, HOMS).drop_sel(channel="coverage").isnull().all()
    assert features.sel(channel="posts").notnull().sum() == 1


def test_the_box_of_an_export_with_nothing_to_show_points_at_no_post(store, writer, tmp_path):
    write(writer, [at(ALEPPO)])
    features = tensor(store, tmp_path, min_authors=3)
    assert (features.y.values.tolist(), features.x.values.tolist()) == ([0.025], [0.025])
    assert features.sel(channel="posts").isnull().all()


def test_a_global_week_is_never_dense_in_memory(store, writer, tmp_path):
    write(writer, [at(ALEPPO), at((-33.9, -70.7), 2)])
    exported(store, tmp_path / "imports.zarr", SYRIA)
    tracemalloc.start()
    exported(store, tmp_path / "globe.zarr", "-180,-90,180,90")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 7200 * 3600 * 4 / 2  # half of one channel
