"""A raster's values on other pixels, averaged or added up. NaN where it has none."""

from typing import Any

import numpy as np
import rasterio
from rasterio.crs import CRS
from rasterio.transform import Affine
from rasterio.warp import Resampling, reproject
from rasterio.windows import Window
from scipy.sparse import csc_array

from tocsin.geo.columns import Array

_PIXELS_AT_ONCE = 1 << 21


def _shares(own: Array, theirs: Array) -> tuple[Any, range]:
    """From even edges: how each of their pixels is shared out among our own, and which of them have a share."""
    cuts = np.union1d(own, theirs)
    lengths, middles = np.diff(cuts), (cuts[1:] + cuts[:-1]) / 2
    counts = np.array([[len(own) - 1], [len(theirs) - 1]])
    starts = np.array([own[:1], theirs[:1]])
    sizes = (np.array([own[-1:], theirs[-1:]]) - starts) / counts
    pixels = np.floor((middles - starts) / sizes).astype(np.int64)
    shared = ((pixels >= 0) & (pixels < counts)).all(0) & (lengths > 1e-6 * abs(sizes).min())
    into, source = pixels[:, shared]
    used = range(source.min(), source.max() + 1) if len(source) else range(0)
    return csc_array((lengths[shared] / abs(sizes[1]), (into, source)), tuple(counts[:, 0])), used


def _by_overlap(image: Any, x: Array, y: Array, total: bool) -> Array:
    """Exact, which GDAL's sum is not: it can inflate a total, and loses a part at the antimeridian."""
    left, width, _, top, _, height = image.transform.to_gdal()
    down, rows = _shares(y, top + height * np.arange(image.height + 1))
    sums, known = np.zeros((2, len(y) - 1, len(x) - 1))
    # Either side may count longitudes past 180.
    for turn in (0, -360, 360) if image.crs.is_geographic else (0,):
        across, columns = _shares(x + turn, left + width * np.arange(image.width + 1))
        at_once = 1 + _PIXELS_AT_ONCE // max(len(columns), 1)
        for start in rows[::at_once] if columns else ():
            some = slice(start, min(start + at_once, rows.stop)), slice(columns.start, columns.stop)
            values = image.read(1, window=Window.from_slices(*some), masked=True, out_dtype=float).filled(np.nan)
            valid = np.isfinite(values)
            for into, part in ((sums, np.where(valid, values, 0)), (known, valid)):
                into += down[:, some[0]] @ part @ across[:, some[1]].T
    known[known == 0] = np.nan
    return np.where(np.isnan(known), np.nan, sums if total else sums / known)


def _warped(image: Any, crs: CRS, x: Array, y: Array, total: bool) -> Array:
    where = {"dst_transform": Affine(x[1] - x[0], 0, x[0], 0, y[1] - y[0], y[0]), "dst_crs": crs}

    def by(resampling: Resampling) -> Array:
        values = np.full((len(y) - 1, len(x) - 1), np.nan, np.float32)
        reproject(rasterio.band(image, 1), values, **where, dst_nodata=np.nan, resampling=resampling)
        return values

    averages = by(Resampling.average)
    # Beside a gap in the file, a sum leaves slivers that would pass for zeros. An average does not.
    return np.where(np.isnan(averages), np.nan, by(Resampling.sum)) if total else averages


def resampled(image: Any, crs: CRS, x: Array, y: Array, total: bool) -> Array:
    """`x` and `y` are the edges of the pixels, in `crs`."""
    parallel = crs == image.crs or (crs.is_geographic and image.crs.is_geographic)
    if parallel and not (image.transform.b or image.transform.d):
        return _by_overlap(image, x, y, total)
    return _warped(image, crs, x, y, total)
