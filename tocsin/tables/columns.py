"""Matching the columns that a command needs to the names in a file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tocsin.errors import InputError


@dataclass(frozen=True)
class Column:
    name: str
    synonyms: tuple[str, ...] = ()
    """In order of preference. Case, spaces and punctuation do not matter."""
    required: bool = False


def _fold(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


class Matcher:
    """Finds columns in a header. `chosen` holds the user's `--column` choices; an empty one ignores a column."""

    def __init__(self, file: str, columns: Sequence[Column], chosen: Mapping[str, str]) -> None:
        known = [column.name for column in columns]
        if unknown := [name for name in chosen if name not in known]:
            raise InputError(f'--column knows no field "{unknown[0]}". Choose from {", ".join(known)}.')
        self.file = file
        self._chosen = chosen
        self._needed = [column.name for column in columns if column.required or chosen.get(column.name)]
        self._names = {
            column.name: [_fold(name) for name in (column.name, *column.synonyms)]
            for column in columns
            if column.name not in chosen
        }

    def match(self, header: Sequence[str]) -> dict[str, int]:
        """The position of each column found."""
        folded = [_fold(name) for name in header]
        found = {}
        for column, name in self._chosen.items():
            if name and name in header:
                found[column] = header.index(name)
            elif _fold(name) and _fold(name) in folded:
                found[column] = folded.index(_fold(name))
        taken = set(found.values())
        for column, names in self._names.items():
            positions = [folded.index(name) for name in names if name in folded]
            if free := [position for position in positions if position not in taken]:
                found[column] = free[0]
        return found

    def require(self, header: Sequence[str]) -> dict[str, int]:
        """Like `match`, but refuse a header that lacks a needed column or has it twice."""
        found = self.match(header)
        for column in self._needed:
            if column not in found:
                has = ", ".join(name[:40] for name in header[:30]) or "none"
                raise InputError(
                    f'{self.file} has no "{self._chosen.get(column) or column}" column (it has: {has}). '
                    f"Pass --column {column}=NAME to say which one to use."
                )
        for position in found.values():
            if header.count(header[position]) > 1:
                raise InputError(f'{self.file} has two columns named "{header[position]}". Rename or remove one.')
        return found
