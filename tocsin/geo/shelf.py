"""Records and arrays on disk that are mapped and not parsed, so that they open at once and processes share them."""

import mmap
from array import array
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
import numpy as np

from tocsin.geo.columns import Array

T = TypeVar("T")


def save_arrays(folder: Path, arrays: Mapping[str, Array]) -> None:
    folder.mkdir()
    for name, values in arrays.items():
        np.save(folder / name, values)


def load_arrays(folder: Path) -> dict[str, Array]:
    arrays = {path.stem: np.asarray(np.load(path, mmap_mode="r")) for path in folder.glob("*.npy")}
    # The first batch would touch nearly every page, in random order. Reading them in order is faster.
    for values in arrays.values():
        values.ravel()[:: mmap.PAGESIZE // values.itemsize].copy()
    return arrays


def _mapped(path: Path) -> memoryview:
    with path.open("rb") as file:
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


class Shelf(Generic[T]):
    """Records by position."""

    def __init__(self, path: Path, record: type[T]) -> None:
        self._records = _mapped(path.with_suffix(".records"))
        self._offsets = _mapped(path.with_suffix(".offsets")).cast("I")
        self._decode = msgspec.msgpack.Decoder(record).decode

    def __getitem__(self, position: int) -> T:
        return self._decode(self._records[self._offsets[position] : self._offsets[position + 1]])

    @staticmethod
    def write(path: Path, records: Iterable[object]) -> None:
        offsets = array("I", [0])
        with path.with_suffix(".records").open("wb") as file:
            for record in records:
                offsets.append(offsets[-1] + file.write(msgspec.msgpack.encode(record)))
            file.write(b"\0")  # An empty file cannot be mapped.
        path.with_suffix(".offsets").write_bytes(offsets.tobytes())
