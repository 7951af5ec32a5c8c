"""Keyed hashes. Without the key, nobody can test a name or a text against the store."""

import hashlib
import os
import secrets
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import msgspec

from tocsin.errors import InputError
from tocsin.files import scratch_beside

_AUTHORS_REMEMBERED = 1 << 14
_encode = msgspec.msgpack.Encoder().encode


class Hasher:
    """Hashes are signed 64-bit integers, which Redis packs tightly."""

    def __init__(self, key: str) -> None:
        self._keyed = hashlib.blake2b(key=hashlib.sha256(key.encode()).digest(), digest_size=8)
        self.author = lru_cache(_AUTHORS_REMEMBERED)(self._author)

    def __call__(self, *parts: str | float | None) -> int:
        digest = self._keyed.copy()
        digest.update(_encode(parts))
        return int.from_bytes(digest.digest(), signed=True)

    def _author(self, source: str, name: str) -> int:
        return self("author", source, name.removeprefix("@").casefold())

    def fingerprint(self) -> str:
        return f"{self('fingerprint') % 2**32:08x}"


def stored_key(data_dir: Path) -> str:
    """The data folder's own key, made on first use and readable by its owner alone."""
    path = data_dir / "hash.key"
    if not path.exists():
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        with scratch_beside(path) as scratch:
            draft = scratch / path.name
            draft.touch(0o600)
            with draft.open("w") as file:
                print(secrets.token_hex(32), file=file, flush=True)
                os.fsync(file.fileno())
            with suppress(FileExistsError):  # another command got there first
                path.hardlink_to(draft)
    if len(key := path.read_text().strip()) < 16:
        raise InputError(f"{path} does not hold a key. Restore it from a backup, or set TOCSIN_HASH_KEY.")
    return key
