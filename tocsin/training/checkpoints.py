"""A run's progress on disk, so that the same command takes up where it was stopped."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch

from tocsin.files import replacing


class Checkpoints:
    def __init__(self, folder: Path, inputs: Iterable[bytes]) -> None:
        """`inputs` is all that decides the result. What was saved for other inputs is never read."""
        digest = hashlib.sha256()
        for part in inputs:
            digest.update(hashlib.sha256(part).digest())
        self._folder, self._run = folder, digest.hexdigest()[:16]

    def _path(self, name: str) -> Path:
        return self._folder / f"{name}-{self._run}.pt"

    def read(self, name: str) -> Any:
        return torch.load(path, "cpu", weights_only=True) if (path := self._path(name)).exists() else None

    def write(self, name: str, state: Any) -> None:
        with replacing(self._path(name)) as draft, draft.open("wb") as file:
            torch.save(state, file)
