"""A bundle is a folder that holds only what training changed in a hub encoder, and what its heads mean."""

from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from tocsin.errors import InputError, ModelError
from tocsin.model.heads import Head

DEFAULT_BUNDLE = Path(__file__).parent / "default"
DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFAULT_REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"

BUNDLE_FILE = "bundle.json"
WEIGHTS_FILE = "weights.safetensors"
TOKENIZER_FILE = "tokenizer.json"
"""Absent where the base's own file serves."""
BASE_FOLDER = "base"


class Base(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    revision: str
    """Its commit on the hub: the weights mean nothing on top of any other."""


class Bundle(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    format: Literal[1] = 1
    name: str
    base: Base | None
    """None for an encoder that came from a folder. The bundle then has a copy in `BASE_FOLDER`."""
    layers: int
    """How many of the base's layers it keeps, from the first."""
    window_tokens: int
    heads: tuple[Head, ...]

    @staticmethod
    def read(folder: Path) -> "Bundle":
        try:
            return msgspec.json.decode((folder / BUNDLE_FILE).read_bytes(), type=Bundle)
        except msgspec.DecodeError as error:
            raise ModelError(f"{folder / BUNDLE_FILE} is not a valid bundle: {error}.") from None

    def check_layers(self, wanted: int | None) -> None:
        if wanted and wanted > self.layers:
            raise InputError(f"--layers must be at most {self.layers}, the number that the model has.")

    def write(self, folder: Path) -> None:
        (folder / BUNDLE_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(self)) + b"\n")


def check_output(out: Path) -> None:
    """A new bundle replaces the whole folder, so that must hold nothing but an older one."""
    ours = {BUNDLE_FILE, WEIGHTS_FILE, TOKENIZER_FILE, BASE_FOLDER}
    names = {path.name for path in out.iterdir()} if out.is_dir() else set()
    if out.is_file() or names - ours or (names and BUNDLE_FILE not in names) or out.resolve() == DEFAULT_BUNDLE:
        raise InputError(
            f"{out} holds something other than a model of yours, so it will not be replaced. Choose another."
        )
