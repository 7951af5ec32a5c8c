import json

import numpy as np
import pytest
import rasterio
import rioxarray  # noqa: F401  (adds .rio)
import xarray as xr

from tests.export.world import ALEPPO, SYRIA, at
from tests.support import MODEL, ms, write
from tocsin.alerts.campaigns.share import weekly_shares
from tocsin.errors import InputError
from tocsin.export.cube import Cube
from tocsin.export.output import export, manifest_path
from tocsin.geo.grid import Grid
from tocsin.records import ModelInfo, Unplaced, UnplacedPost

CHANNELS = ["posts", "authors"] + [f"{s}_{m}" for s in ("violence", "airstrike") for m in ("mean", "flagged", "voices")]
CHANNELS += ["coordinated_share", "coverage"]


def open_with_rasterio(out):
    return rasterio.open(
        f'ZARR:"{out}":/features:0:0' if out.suffix == ".zarr" else out.with_stem(f"{out.stem}_2015-W46")
    )


@pytest.mark.parametrize("name", ["out.tif", "out.zarr"])
@pytest.mark.parametrize(
    ("point", "bbox"),
    [
        (ALEPPO, SYRIA),
        ((-33.9249, -70.6693), "-90,-50,-60,-20"),
        ((90, 10.01), "-180,89,180,90"),
        ((-90, -10.01), "-180,-90,180,-89"),
        ((-16.81, 180), "179,-17,180,-16"),
        ((65.01, -180), "-180,65,-179,66"),
    ],
)
def test_a_post_lands_in_the_pixel_that_rasterio_finds_for_it(store, writer, tmp_path, name, point, bbox):
    write(writer, [at(point)])
    export(Cube(store, weekly_shares, bbox), tmp_path / name)
    with open_with_rasterio(tmp_path / name) as image:
        assert image.crs.to_epsg() == 4326
        assert image.transform.e < 0
        assert tuple(image.bounds) == pytest.approx([float(edge) for edge in bbox.split(",")])
        # The very edge of the globe is the edge of a pixel, so ask for a point a hair inside.
        pixel = image.index(np.clip(point[1], -179.9999, 179.9999), np.clip(point[0], -89.9999, 89.9999))
        assert np.argwhere(image.read(1)).tolist() == [list(pixel)]


def test_a_box_across_the_antimeridian_is_one_image(store, writer, tmp_path):
    write(writer, [at((-16.81, 179.99)), at((-16.81, -179.99), key=2)])
    export(Cube(store, weekly_shares, "179,-17,-179,-16"), tmp_path / "out.tif")
    with open_with_rasterio(tmp_path / "out.tif") as image:
        assert np.argwhere(image.read(1)).tolist() == [list(image.index(lon, -16.81)) for lon in (179.99, 180.01)]


def test_the_tensor_tells_missing_from_calm(store, writer, tmp_path):
    second = at(ALEPPO, 2, when="2015-11-13T21:05", author=2, wording=2, scores=(0.7, 0.6))
    write(writer, [at(ALEPPO), second, at((48.86, 2.36), 3)])
    other = ModelInfo("other", "1" * 16, {"violence": 0.5})
    write(writer, [at(ALEPPO, 4, when="2015-11-25T00:00", scores=(0.25,))], model=other)
    export(Cube(store, weekly_shares, SYRIA), tmp_path / "out.zarr")

    features = xr.open_zarr(tmp_path / "out.zarr", chunks=None, decode_coords="all").features
    assert features.sizes == {"time": 3, "channel": 10, "y": 102, "x": 140}
    assert features.rio.crs.to_epsg() == 4326
    assert features.channel.values.tolist() == CHANNELS
    assert features.time.dt.strftime("%F").values.tolist() == ["2015-11-09", "2015-11-16", "2015-11-23"]
    assert features.hours_covered.values.tolist() == [1, 0, 1]
    nan = np.nan
    np.testing.assert_allclose(
        features.sel(y=ALEPPO[0], x=ALEPPO[1], method="nearest"),
        [[2, 2, 0.8, 2, 2, 0.35, 1, 1, 0, 1 / 168], [nan] * 9 + [0], [1, 1, 0.25, 0, 0, nan, nan, nan, nan, 1 / 168]],
    )
    np.testing.assert_equal(features.values[0, :-1, 0, 0], [0, 0, nan, 0, 0, nan, 0, 0, nan])
    assert features[1, :-1].isnull().all()

    manifest = json.loads(manifest_path(tmp_path / "out.zarr").read_text())
    assert manifest["grid"]["bbox"] == [35.5, 32.3, 42.5, 37.4]
    assert [(week["week"], week["model"]) for week in manifest["weeks"]] == [
        ("2015-W46", MODEL.digest),
        ("2015-W47", None),
        ("2015-W48", other.digest),
    ]


def test_what_was_not_watched_is_not_calm(store, writer, tmp_path):
    baghdad = UnplacedPost(2, "table", ms("2015-11-13T21:00"), Unplaced.OUTSIDE, Grid().cell(33.34, 44.41))
    backdated = at(ALEPPO, 3, when="2015-11-03T00:00")
    write(writer, [at(ALEPPO), backdated], [baghdad], replayed=False, covers_from_ms=ms("2015-11-13T00:00"))
    export(Cube(store, weekly_shares, "35,32,46,38"), tmp_path / "out.zarr")
    stray, watched = xr.open_zarr(tmp_path / "out.zarr", chunks=None).features.sel(channel="posts")
    assert (stray.hours_covered, stray.notnull().sum(), stray.sum()) == (0, 1, 1)
    assert (watched.isnull().sum(), watched.sum()) == (1, 1)
    assert watched.sel(y=33.34, x=44.41, method="nearest").isnull()


def test_both_formats_hold_the_same_values_across_tiles(store, writer, tmp_path):
    points = np.random.default_rng(0).uniform(0, 40, (4, 2))
    write(writer, [at(point, key) for key, point in enumerate(points)] + [at((0, 0), 9, when="2015-11-25T00:00")])
    cube = Cube(store, weekly_shares, "0,0,40,40")
    export(cube, tmp_path / "out.zarr")
    features = xr.open_zarr(tmp_path / "out.zarr", chunks=None).features
    for week, path in zip(features, export(cube, tmp_path / "out.tif"), strict=True):
        with rasterio.open(path) as image:
            assert list(image.descriptions) == CHANNELS
            assert np.isnan(image.nodata)
            np.testing.assert_equal(image.read(), week.values)
    assert features[0, 0].sum(skipna=False) == 4


def test_an_export_replaces_an_earlier_one_and_nothing_else(store, writer, tmp_path):
    write(writer, [at(ALEPPO), at(ALEPPO, 2, when="2015-11-18T00:00")])
    out = tmp_path / "exports"
    for first in (None, "2015-W47"):
        for name in ("a.tif", "a.zarr"):
            export(Cube(store, weekly_shares, SYRIA, first), out / name)
    assert {path.name for path in out.iterdir()} == {
        "a_2015-W47.tif",
        "a.tif.manifest.json",
        "a.zarr",
        "a.zarr.manifest.json",
    }
    assert xr.open_zarr(out / "a.zarr", chunks=None).sizes["time"] == 1

    (out / "mine.zarr/data").mkdir(parents=True)
    with pytest.raises(InputError, match="not a Tocsin export"):
        export(Cube(store, weekly_shares, SYRIA), out / "mine.zarr")


def test_an_interrupted_export_leaves_the_earlier_one_whole(store, writer, tmp_path):
    def interrupted(weeks):
        yield weeks[0]
        raise KeyboardInterrupt

    def files():
        return {path: path.read_bytes() for path in (tmp_path / "exports").rglob("*") if path.is_file()}

    for key, name in enumerate(("a.tif", "a.zarr")):
        write(writer, [at(ALEPPO, key)])
        export(Cube(store, weekly_shares, SYRIA), tmp_path / "exports" / name)
        before = files()
        write(writer, [at(ALEPPO, key + 10)])
        with pytest.raises(KeyboardInterrupt):
            export(Cube(store, weekly_shares, SYRIA), tmp_path / "exports" / name, interrupted)
        assert files() == before


@pytest.mark.parametrize("bbox", ["1,2,3", "a,b,c,d", "0,10,5,5", "0,0,200,5", "5,0,5,5", "0,nan,1,1"])
def test_a_bad_box_is_refused(store, writer, bbox):
    write(writer, [at(ALEPPO)])
    with pytest.raises(InputError, match="west,south,east,north"):
        Cube(store, weekly_shares, bbox)


def test_an_empty_or_enormous_export_is_refused(store, writer, tmp_path):
    with pytest.raises(InputError, match="no posts to export"):
        Cube(store, weekly_shares)
    write(writer, [at(ALEPPO), at(ALEPPO, 2, when="1975-01-01T00:00")])
    with pytest.raises(InputError, match="the limit is"):
        export(Cube(store, weekly_shares, "-180,-90,180,90"), tmp_path / "out.zarr")
