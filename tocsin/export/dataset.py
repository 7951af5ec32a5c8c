"""An export as a `torch` Dataset of square tiles. Only the tiles that are asked for are read."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TypedDict

import numpy as np
import rasterio
import torch
import zarr
from rasterio.windows import Window
from torch.utils.data import Dataset

from tocsin.errors import InputError
from tocsin.export.output import format_of, manifest_path, read_manifest
from tocsin.export.zarr_store import VARIABLE
from tocsin.weeks import parse_week, weeks_between


class Sample(TypedDict, total=False):
    features: torch.Tensor
    """History × channel × size × size, oldest week first. NaN is missing, as is all beyond the export's edge."""
    known: torch.Tensor
    """Where `features` is not NaN."""
    target: torch.Tensor
    """Size × size, of the week after `week`."""
    week: str
    """The last of `features`."""
    y: int
    x: int


class TileDataset(Dataset[Sample]):
    """`path` is what `tocsin export` was given. No sample reads a week before `first` or after `last`."""

    def __init__(
        self,
        path: str | PathLike[str],
        size: int = 64,
        *,
        stride: int | None = None,
        channels: Sequence[str] | None = None,
        history: int = 1,
        target: str | None = None,
        first: str | None = None,
        last: str | None = None,
    ) -> None:
        out = Path(path).absolute()
        if format_of(out) not in ("zarr_store", "geotiff") or not (manifest := read_manifest(out)):
            raise InputError(f"Tiles need an export to .zarr or .tif, with {manifest_path(out).name} beside it.")
        self._all: list[str] = manifest["channels"]
        self.channels = list(channels or self._all)
        if unknown := [name for name in (*self.channels, target) if name and name not in self._all]:
            raise InputError(f'{out} has no channel "{unknown[0]}". It has {", ".join(self._all)}.')
        if min(size, history, size if stride is None else stride) < 1:
            raise InputError("size, stride and history must each be at least 1.")
        stored, files = [about["week"] for about in manifest["weeks"]], list(map(out.with_name, manifest["files"]))
        self._where = {week: (files[0], at) if len(files) == 1 else (files[at], 0) for at, week in enumerate(stored)}
        start, end = parse_week(first or stored[0]), parse_week(last or stored[-1])
        self._weeks = weeks_between(max(start, stored[0]), min(end, stored[-1]))
        self._size, self._history, self._target = size, history, target
        self._shape = manifest["grid"]["height"], manifest["grid"]["width"]
        step = stride or size
        self._tops, self._lefts = (range(0, min(side, max(side - size, 0) + step), step) for side in self._shape)
        self._times = range(history, len(self._weeks) + (target is None))
        if not self._times:
            raise InputError(f"{out} has {len(self._weeks)} weeks in that range, too few for one sample. Widen it.")

    def __len__(self) -> int:
        return len(self._times) * len(self._tops) * len(self._lefts)

    def _read(self, week: str, channels: Sequence[str], top: int, left: int) -> torch.Tensor:
        tile = np.full((len(channels), self._size, self._size), np.nan, np.float32)
        if week in self._where:
            (path, time), bands = self._where[week], [self._all.index(name) for name in channels]
            height, width = min(self._size, self._shape[0] - top), min(self._size, self._shape[1] - left)
            if path.is_dir():
                array = zarr.open_array(path / VARIABLE, mode="r", zarr_format=2)
                tile[:, :height, :width] = array.oindex[time, np.array(bands), top : top + height, left : left + width]
            else:
                with rasterio.open(path) as image:
                    window = Window(left, top, width, height)
                    tile[:, :height, :width] = image.read([band + 1 for band in bands], window=window)
        return torch.from_numpy(tile)

    def __getitem__(self, index: int) -> Sample:
        time, place = divmod(range(len(self))[index], len(self._tops) * len(self._lefts))
        end, top, left = self._times[time], self._tops[place // len(self._lefts)], self._lefts[place % len(self._lefts)]
        weeks = self._weeks[end - self._history : end]
        features = torch.stack([self._read(week, self.channels, top, left) for week in weeks])
        sample = Sample(features=features, known=~features.isnan(), week=weeks[-1], y=top, x=left)
        if self._target:
            sample["target"] = self._read(self._weeks[end], [self._target], top, left)[0]
        return sample
