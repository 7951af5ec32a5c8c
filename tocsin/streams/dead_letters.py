"""Records that a stage could not process, kept for 72 hours with the reason."""

import os
import secrets
from collections.abc import Callable, Iterator
from datetime import timedelta
from pathlib import Path
from typing import Protocol

import msgspec
from msgspec import Struct

from tocsin.files import expire_files, replacing
from tocsin.weeks import HOUR_MS

KEEP_MS = 72 * HOUR_MS


class DeadLetter(Struct, frozen=True):
    failed_ms: int
    stage: str
    reason: str
    """The kind of error and where it arose. Never its message, which may quote the post."""
    payload: bytes
    """An encoded batch of one record, or the bytes that were no batch."""

    def __repr__(self) -> str:
        return f"DeadLetter(stage={self.stage}, reason={self.reason})"


class DeadLetters(Protocol):
    def put(self, letter: DeadLetter) -> None:
        """Returns once the letter is durable."""

    def pending(self) -> Iterator[DeadLetter]:
        """Those not yet requeued, oldest first."""

    def requeue(self, send: Callable[[bytes], object]) -> int:
        """Hand over the letters that are pending now. Each is forgotten only after `send` returns."""


class FolderLetters:
    """For embedded mode: a file for each letter. Not the store, where text may exist only as evidence."""

    def __init__(self, data_dir: Path) -> None:
        self._folder = data_dir / "dead-letters"

    def put(self, letter: DeadLetter) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(self._folder / f"{letter.failed_ms}-{secrets.token_hex(4)}") as draft, draft.open("wb") as file:
            file.write(msgspec.msgpack.encode(letter))
            file.flush()
            os.fsync(file.fileno())

    def expire(self) -> None:
        expire_files(self._folder, timedelta(milliseconds=KEEP_MS))

    def _files(self) -> Iterator[tuple[Path, DeadLetter]]:
        self.expire()
        for path in sorted(self._folder.glob("[!.]*")):
            yield path, msgspec.msgpack.decode(path.read_bytes(), type=DeadLetter)

    def pending(self) -> Iterator[DeadLetter]:
        return (letter for _, letter in self._files())

    def requeue(self, send: Callable[[bytes], object]) -> int:
        sent = 0
        for path, letter in self._files():
            send(letter.payload)
            path.unlink(missing_ok=True)
            sent += 1
        return sent
