"""The gazetteers that a user adds, kept under the data folder as JSON Lines."""

import re
from collections.abc import Iterable
from pathlib import Path

import msgspec

from tocsin.errors import InputError
from tocsin.files import replacing
from tocsin.geo.gazetteer import Gazetteer
from tocsin.geo.index import compiled
from tocsin.geo.places import Entry


class LocalGazetteers:
    def __init__(self, data_dir: Path) -> None:
        self._folder = data_dir / "gazetteers"

    def sizes(self) -> dict[str, int]:
        """The number of places in each, by name."""
        return {path.stem: path.read_bytes().count(b"\n") for path in self._files()}

    def save(self, name: str, entries: Iterable[Entry]) -> None:
        """Replaces any of the same name."""
        path = self._path(name)
        self._folder.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_bytes(msgspec.json.Encoder().encode_lines(entries))

    def remove(self, name: str) -> None:
        if name not in self.sizes():
            raise InputError(f'No gazetteer is named "{name}". See `tocsin gazetteer list`.')
        self._path(name).unlink()

    def open(self, cache_dir: Path) -> list[Gazetteer]:
        """All of them compiled into one, or none."""
        contents = {path: path.read_bytes() for path in self._files()}

        def entries() -> Iterable[Entry]:
            for path, content in contents.items():
                try:
                    yield from msgspec.json.Decoder(Entry).decode_lines(content)
                except msgspec.DecodeError:
                    raise InputError(f"{path} is damaged. Remove it, and add its source file again.") from None

        if not contents:
            return []
        folder = compiled(cache_dir, "local", contents.values(), lambda to: Gazetteer.write(to, list(entries())))
        return [Gazetteer(folder)]

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob("*.jsonl"))

    def _path(self, name: str) -> Path:
        if not re.fullmatch(r"\w[\w -]{0,79}", name):
            raise InputError(f'"{name}" cannot name a gazetteer. Pass --name with letters, digits, spaces or hyphens.')
        return self._folder / f"{name}.jsonl"
