"""Records on disk that are decoded one at a time, so that opening a million of them costs nothing."""

import mmap
from array import array
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Generic, TypeVar

import marisa_trie
import msgspec

T = TypeVar("T")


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


class KeyedShelf(Generic[T]):
    """Records by string. Each has a byte of flags, which answers the commonest questions with no decoding."""

    def __init__(self, path: Path, record: type[T]) -> None:
        self.keys = marisa_trie.Trie().mmap(str(path.with_suffix(".keys")))
        self._shelf = Shelf(path, record)
        self._flags = path.with_suffix(".flags").read_bytes()

    def flags(self, key: str) -> int:
        position = self.keys.get(key)
        return 0 if position is None else self._flags[position]

    def get(self, key: str) -> T | None:
        position = self.keys.get(key)
        return None if position is None else self._shelf[position]

    @staticmethod
    def write(path: Path, flags: Mapping[str, int], record: Callable[[str], object]) -> None:
        keys = marisa_trie.Trie(flags, num_tries=1)
        keys.save(str(path.with_suffix(".keys")))
        ordered = sorted(flags, key=keys.key_id)
        path.with_suffix(".flags").write_bytes(bytes(map(flags.__getitem__, ordered)))
        Shelf.write(path, map(record, ordered))
