"""A place in a file that grows and is rotated. The place is known by the bytes before it, not by the file's name."""

import hashlib
import logging
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from tocsin.tables.lines import MAX_LINE_CHARS

_MARK_BYTES = 4096
_BLOCK_BYTES = 1 << 18

log = logging.getLogger(__name__)


def _mark(file: BinaryIO, offset: int) -> str:
    size = min(offset, _MARK_BYTES)
    sample = os.pread(file.fileno(), size, 0) + os.pread(file.fileno(), size, offset - size)
    return hashlib.blake2b(sample, digest_size=8).hexdigest()


class Tail:
    def __init__(self, path: Path, cursor: str | None) -> None:
        self._path = path
        self._file: BinaryIO | None = None
        offset, _, self._mark = (cursor or "0").partition(":")
        self.offset = int(offset)
        self.files_opened = 0

    @property
    def cursor(self) -> str:
        return f"{self.offset}:{self._mark}"

    def close(self) -> None:
        self._switch(None)

    def _switch(self, file: BinaryIO | None) -> None:
        if self._file:
            self._file.close()
        self._file = file
        self.files_opened += 1

    def _rotated(self) -> list[tuple[int, Path]]:
        """Such as feed.jsonl.1 and feed.jsonl-20260131, with when each was last written, oldest first."""
        name = re.compile(rf"{re.escape(self._path.name)}[._-]\d[\dT_:.-]*")
        return sorted(
            (path.stat().st_mtime_ns, path) for path in self._path.parent.iterdir() if name.fullmatch(path.name)
        )

    def _holds_place(self, file: BinaryIO) -> bool:
        return self.offset == 0 or _mark(file, self.offset) == self._mark

    def _resume_in(self, path: Path) -> bool:
        with suppress(FileNotFoundError):
            file = path.open("rb", buffering=0)
            if self._holds_place(file):
                self._switch(file)
                return True
            file.close()
        return False

    def start(self, path: Path) -> None:
        self._switch(path.open("rb", buffering=0))
        self.offset, self._mark = 0, ""

    def find_place(self) -> None:
        """Raises `FileNotFoundError` while there is no file."""
        if (self._file and self._holds_place(self._file)) or self._resume_in(self._path):
            return
        if not (self.offset and any(self._resume_in(path) for _, path in reversed(self._rotated()))):
            self.start(self._path)
            log.warning(
                "%s was truncated or replaced and is read from its start. Lines added just before that may be missing.",
                self._path,
            )

    def next_file(self) -> Path | None:
        """The file that the writer has moved on to, if it has."""
        assert self._file
        with suppress(FileNotFoundError):
            mine, current = os.fstat(self._file.fileno()), self._path.stat()
            # A writer keeps to the old file until it is told of the new one, which is empty until then.
            if not os.path.samestat(mine, current) and not (self.offset and self._resume_in(self._path)):
                later = (path for written, path in self._rotated() if written > mine.st_mtime_ns)
                others = (path for path in later if not os.path.samestat(mine, path.stat()))
                return next(others, self._path if current.st_size else None)
        return None

    def lines(self, offset: int, ended: bool = False) -> list[bytes]:
        """About a block of lines. A last one with no ending is still being written, unless the file has `ended`."""
        assert self._file
        size = _BLOCK_BYTES
        while True:
            block = os.pread(self._file.fileno(), size, offset)
            *whole, last = block.split(b"\n")
            long_line = len(block) == size and len(last) > size // 2
            if not long_line or len(last) > MAX_LINE_CHARS:
                break
            size *= 2
        lines = [line + b"\n" for line in whole]
        return [*lines, last] if long_line or (last and ended and len(block) < size) else lines

    def advance(self, size: int) -> None:
        assert self._file
        self.offset += size
        self._mark = _mark(self._file, self.offset)
