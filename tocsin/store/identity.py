"""What a store records about itself, and which writers that rules out."""

from enum import StrEnum

from msgspec import Struct

from tocsin.errors import StoreError
from tocsin.store.keys import FORMAT

EXERCISE_NOTICE = "EXERCISE: generated posts about events that did not happen."


class Kind(StrEnum):
    REAL = "real"
    EXERCISE = "exercise"


class Identity(Struct, frozen=True):
    cell_deg: float
    key_fingerprint: str
    kind: Kind
    format: int = FORMAT

    def fields(self) -> dict[str, str]:
        return {name: str(getattr(self, name)) for name in self.__struct_fields__}

    @classmethod
    def from_fields(cls, place: str, fields: dict[str, str]) -> "Identity":
        if fields.get("format") != str(FORMAT):
            raise StoreError(
                f"{place} has format {fields.get('format')}, and this version of Tocsin reads format {FORMAT}. "
                "Upgrade Tocsin."
            )
        return cls(float(fields["cell_deg"]), fields["key_fingerprint"], Kind(fields["kind"]))

    def admit(self, place: str, writer: "Identity") -> None:
        if writer.kind != self.kind:
            raise StoreError(
                f"{place} holds {self.kind} posts, which never mix with {writer.kind} ones. Use another --data-dir."
            )
        if writer.cell_deg != self.cell_deg:
            raise StoreError(
                f"{place} has cells of {self.cell_deg}°, not {writer.cell_deg}°. "
                f"Set TOCSIN_CELL_DEG to {self.cell_deg}, or use another store."
            )
        if writer.key_fingerprint != self.key_fingerprint:
            raise StoreError(
                f"{place} was written with another hash key (fingerprint {self.key_fingerprint}, not "
                f"{writer.key_fingerprint}), so its posts would count twice. Set TOCSIN_HASH_KEY to that key: unless "
                "you chose one, it is in the file hash.key in the data folder that first wrote to the store."
            )
