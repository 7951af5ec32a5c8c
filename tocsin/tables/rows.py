"""What a table yields, whatever its format."""

from typing import Any

from msgspec import Struct

from tocsin.errors import RowError


class _Record(Struct, frozen=True, gc=False):
    number: int
    """Counts records from 1, leaving out the header and blank rows."""
    line: int | None
    """Where the record starts in a text file."""
    raw: str | dict[str, Any]
    """The record as the file has it."""

    def where(self, file: str) -> str:
        return f"{file}, row {self.number}" + (f" (line {self.line})" if self.line not in (None, self.number) else "")

    def __repr__(self) -> str:
        return f"{type(self).__name__}(number={self.number})"


class Row(_Record, frozen=True, gc=False):
    values: dict[str, Any]
    """By `Column.name`. A column that the file lacks is absent."""
    payload: dict[str, Any] | None = None
    """In place of `values`, a record that `Exports.is_payload` asked for."""


class BadRow(_Record, frozen=True, gc=False):
    error: RowError
