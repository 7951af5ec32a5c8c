"""Posts at points, and exports read back."""

import xarray as xr

from tests.support import scored
from tocsin.alerts.campaigns.share import weekly_shares
from tocsin.export.cube import Cube, Extras
from tocsin.export.output import export
from tocsin.geo.grid import Grid

SYRIA = "35.5,32.3,42.5,37.4"
ALEPPO, HOMS = (36.2021, 37.1343), (34.7268, 36.7234)


def at(point, key=1, **fields):
    return scored(key, cell=Grid().cell(*point), **fields)


def exported(store, out, bbox=None, first=None, last=None, **extras):
    return export(Cube(store, weekly_shares, bbox, first, last, Extras(**extras)), out)


def tensor(store, folder, *args, **extras):
    [path] = exported(store, folder / "out.zarr", *args, **extras)
    return xr.open_zarr(path, chunks=None, decode_coords="all").features.load()


def near(features, point):
    return features.sel(y=point[0], x=point[1], method="nearest")
