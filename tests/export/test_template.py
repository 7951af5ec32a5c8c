import numpy as np
import pyarrow.parquet as pq
import pytest
import rasterio
import rioxarray  # noqa: F401  (adds .rio)
from rasterio.warp import transform

from tests.export.world import ALEPPO, HOMS, at, exported, tensor
from tests.support import write
from tocsin.errors import InputError
from tocsin.export.template import Template


@pytest.mark.parametrize(
    ("shape", "left", "top", "size", "crs"),
    [
        ((12, 16), 35, 38, 0.5, "EPSG:4326"),
        ((300, 300), 35.003, 37.5, 0.013, "EPSG:4326"),
        ((50, 40), 150_000, 4_200_000, 10_000, "EPSG:32637"),
        ((500, 400), 150_000, 4_200_000, 1000, "EPSG:32637"),
        ((90, 180), -18e6, 9e6, 200_000, "ESRI:54009"),
    ],
)
def test_totals_are_kept_on_any_grid(store, writer, raster, tmp_path, shape, left, top, size, crs):
    points = np.random.default_rng(0).uniform((34.5, 36), (37, 38), (60, 2))
    write(writer, [at(point, key, author=key, wording=key) for key, point in enumerate([*points, ALEPPO, ALEPPO])])
    like = raster(shape, left, top, size, crs)
    [path] = exported(store, tmp_path / "out.tif", template=Template(like))
    with rasterio.open(path) as image, rasterio.open(like) as wanted:
        assert (image.crs, image.transform, image.shape) == (wanted.crs, wanted.transform, wanted.shape)
        bands = dict(zip(image.descriptions, image.read(), strict=True))
        (x,), (y,) = transform("EPSG:4326", crs, [37.125], [36.225])
        assert bands["posts"][image.index(x, y)] > 0
        features = tensor(store, tmp_path, template=Template(like))
        assert features.rio.crs == wanted.crs
        assert features.rio.transform().almost_equals(wanted.transform)
    np.testing.assert_equal(features.values[0], list(bands.values()))
    assert (bands["posts"].sum(), bands["violence_flagged"].sum(), bands["airstrike_flagged"].sum()) == (62, 62, 0)
    np.testing.assert_allclose(bands["violence_mean"], np.where(bands["posts"], 0.9, np.nan))


def test_a_coarse_pixel_weights_its_means_by_posts(store, writer, raster, tmp_path):
    write(writer, [at(ALEPPO, 1), at(ALEPPO, 2), at(ALEPPO, 3), at((36.4, 37.4), 4, scores=(0.1, 0)), at(HOMS, 5)])
    [path] = exported(store, tmp_path / "out.parquet", template=Template(raster((2, 2), 37, 37, 0.5)))
    [row] = pq.read_table(path).to_pylist()
    assert [row[name] for name in ("y", "x", "lat", "lon", "posts", "violence_mean")] == [1, 0, 36.25, 37.25, 4, 0.7]


@pytest.mark.parametrize(("left", "shares"), [(36.1125, [0.25, 0.75]), (37.1375, [0.25, 0])])
def test_a_cell_is_shared_out_by_area(store, writer, raster, tmp_path, left, shares):
    write(writer, [at(ALEPPO)])
    posts = tensor(store, tmp_path, template=Template(raster((1, 2), left, 37, 1))).sel(channel="posts")
    assert posts.values.ravel().tolist() == shares


@pytest.mark.parametrize(("left", "size", "crs"), [(179, 0.5, "EPSG:4326"), (3_200_000, 70_000, "EPSG:3832")])
def test_a_template_may_cross_the_antimeridian(store, writer, raster, tmp_path, left, size, crs):
    write(writer, [at((-0.3, 179.9)), at((-0.3, -179.9), 2)])
    posts = tensor(store, tmp_path, template=Template(raster((4, 4), left, 0, size, crs))).sel(channel="posts")
    assert posts.sum() == 2


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
def test_a_template_that_cannot_be_matched_is_refused(store, writer, raster, tmp_path):
    write(writer, [at(ALEPPO)])
    (tmp_path / "text.tif").write_text("no raster")
    for path, message in (
        (tmp_path / "absent.tif", "does not exist"),
        (tmp_path / "text.tif", "cannot be read"),
        (raster((2, 2), 0, 2, 1, None, "nowhere.tif"), "where on Earth"),
        (raster((2, 2), 37.12, 36.22, 0.0001), "coarser template"),
    ):
        with pytest.raises(InputError, match=message):
            tensor(store, tmp_path, template=Template(path))
