"""Matching the columns that a command needs to the names in a file."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from tocsin.errors import InputError


@dataclass(frozen=True)
class Column:
    name: str
    synonyms: tuple[str, ...] = ()
    """In order of preference. Case, spaces and punctuation do not matter."""
    required: bool = False

    def spellings(self) -> tuple[str, ...]:
        """The name comes first, unless the synonyms give it a place."""
        return self.synonyms if self.name in self.synonyms else (self.name, *self.synonyms)


@dataclass(frozen=True)
class Exports:
    """What a caller knows of files that other programs write. By default, nothing."""

    columns_for: Callable[[set[str]], Sequence[Column] | None] = lambda names: None
    """The columns to read in place of the usual ones, given a header's names in lower case and without punctuation."""
    is_payload: Callable[[dict[str, Any]], bool] = lambda record: False
    """Whether a JSON record is wanted whole."""
    long_list: str | None = None
    """The key of a payload's list that may not fit in memory. Such a payload comes once for each element."""


@lru_cache(maxsize=4096)
def _fold(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


class Matcher:
    """Finds columns in a header. `chosen` holds the user's `--column` choices; an empty one ignores a column."""

    def __init__(
        self, file: str, columns: Sequence[Column], chosen: Mapping[str, str], exports: Exports | None = None
    ) -> None:
        known = [column.name for column in columns]
        if unknown := [name for name in chosen if name not in known]:
            raise InputError(f'--column knows no field "{unknown[0]}". Choose from {", ".join(known)}.')
        self.file = file
        self.exports = exports or Exports()
        self._chosen = chosen
        self._usual = columns

    def _columns(self, header: Sequence[str]) -> Sequence[Column]:
        return self.exports.columns_for(set(map(_fold, header))) or self._usual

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
        for wanted in self._columns(header):
            names = () if wanted.name in self._chosen else map(_fold, wanted.spellings())
            positions = [folded.index(name) for name in names if name in folded]
            if free := [position for position in positions if position not in taken]:
                found[wanted.name] = free[0]
        return found

    def require(self, header: Sequence[str]) -> dict[str, int]:
        """Like `match`, but refuse a header that lacks a needed column or has it twice."""
        found = self.match(header)
        for column in (c.name for c in self._columns(header) if c.required or self._chosen.get(c.name)):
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
