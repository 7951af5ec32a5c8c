"""A bundle is a folder that holds only what training changed in a hub encoder, and what its heads mean."""

from pathlib import Path

import msgspec
from msgspec import Struct

from tocsin.errors import ModelError

DEFAULT_BUNDLE = Path(__file__).parent / "default"
BUNDLE_FILE = "bundle.json"
WEIGHTS_FILE = "weights.safetensors"


class Bundle(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    base: str
    revision: str
    """The base's commit on the hub: the weights mean nothing on top of any other."""
    window_tokens: int
    thresholds: dict[str, float]
    """By signal, in the order of the heads."""

    @staticmethod
    def read(folder: Path) -> "Bundle":
        try:
            return msgspec.json.decode((folder / BUNDLE_FILE).read_bytes(), type=Bundle)
        except msgspec.DecodeError as error:
            raise ModelError(f"{folder / BUNDLE_FILE} is not a valid bundle: {error}.") from None

    def write(self, folder: Path) -> None:
        (folder / BUNDLE_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(self)) + b"\n")
