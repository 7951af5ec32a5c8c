"""Rows from JSON objects, each of which names its own fields."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

from tocsin.errors import InputError
from tocsin.tables.columns import Matcher
from tocsin.tables.rows import BadRow, Row

_COLUMNS_WITHIN_ROWS = 100


class JsonRows:
    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self._names: dict[str, None] | None = None
        self._fields = lru_cache(maxsize=256)(self._match)

    def _match(self, keys: tuple[str, ...]) -> list[tuple[str, str]]:
        return [(name, keys[position]) for name, position in self._matcher.match(keys).items()]

    def row(self, number: int, line: int | None, raw: str | dict[str, Any], record: dict[str, Any]) -> Row:
        if self._matcher.exports.is_payload(record):
            return Row(number, line, raw, {}, record)
        if self._names is not None:
            self._names.update(dict.fromkeys(record))
        fields = self._fields(tuple(record))
        if None in record.values():  # a synonym with a value beats a null
            fields = fields + self._fields(tuple(key for key, value in record.items() if value is not None))
        return Row(number, line, raw, {name: record[key] for name, key in fields})

    def checked(self, rows: Iterator[Row | BadRow], if_no_object: str) -> Iterator[Row | BadRow]:
        """The same rows, once those at the top have shown the needed columns or a payload."""
        names = self._names = {}
        top = []
        try:
            for row in rows:
                top.append(row)
                if isinstance(row, Row) and row.payload:
                    return chain(top, rows)
                if len(top) == _COLUMNS_WITHIN_ROWS:
                    break
        finally:
            self._names = None
        if not names:
            raise InputError(f"{self._matcher.file} {if_no_object}")
        self._matcher.require(list(names))
        return chain(top, rows)
