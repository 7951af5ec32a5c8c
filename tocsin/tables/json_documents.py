"""JSON that is not a record to a line: an array of records, or records spread over lines. It is streamed."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import IO, Any

import ijson

from tocsin.errors import InputError, RowError
from tocsin.tables.columns import Exports, Matcher
from tocsin.tables.json_rows import JsonRows
from tocsin.tables.rows import BadRow, Row

_MAX_RECORD_CHARS = 32_000_000
_ARRAY_OR_INDENTED = re.compile(r'\[\s*[{\]]|\{.*\n\s*"')
# Telegram Desktop writes control characters as \xNN, and a shortened text may hold half an emoji.
_BAD_ESCAPE = re.compile(r"\\(?:(?P<sound>\\|ud[89ab]..\\ud[c-f]..)|(?P<hex>x)|ud[89a-f]..)", re.IGNORECASE)
_END_MAP, _END_ARRAY = ("end_map", None), ("end_array", None)

Events = Iterator[tuple[str, Any]]


def is_document(start: str, exports: Exports) -> bool:
    one_long_line = exports.long_list and f'"{exports.long_list}"' in start[:4096] and "\n" not in start
    return bool(one_long_line or _ARRAY_OR_INDENTED.match(start))


class _Source:
    """The bytes that the parser reads."""

    def __init__(self, text: IO[str], file: str) -> None:
        self._text = text
        self._file = file
        self.record_chars = 0

    def read(self, size: int) -> bytes:
        part = self._text.read(size)
        while "\\" in part[-12:] and len(part) < _MAX_RECORD_CHARS and (more := self._text.read(64)):
            part += more  # so that no escape is cut in two
        self.record_chars += len(part)
        if self.record_chars > _MAX_RECORD_CHARS:
            raise InputError(
                f"{self._file} holds a record of over {_MAX_RECORD_CHARS:,} characters. "
                "Write one post on each line or, from Telegram, export one channel at a time."
            )
        part = _BAD_ESCAPE.sub(
            lambda match: match[0] if match["sound"] else "\\u00" if match["hex"] else "\\ufffd", part
        )
        return part.removeprefix("\ufeff").encode()


def _value(event: str, value: Any, events: Events) -> Any:
    if event == "start_map":
        return {key: _value(*next(events), events) for _, key in iter(events.__next__, _END_MAP)}
    if event == "start_array":
        return list(_elements(events))
    return float(value) if type(value) is Decimal else value


def _elements(events: Events) -> Iterator[Any]:
    return (_value(event, value, events) for event, value in iter(events.__next__, _END_ARRAY))


def _object(events: Events, exports: Exports) -> Iterator[dict[str, Any]]:
    record: dict[str, Any] = {}
    whole = True
    for _, key in iter(events.__next__, _END_MAP):
        event, value = next(events)
        if key == exports.long_list and event == "start_array" and exports.is_payload({**record, key: []}):
            whole = False
            yield from ({**record, key: [element]} for element in _elements(events))
        else:
            record[key] = _value(event, value, events)
    if whole:
        yield record


def _records(events: Events, exports: Exports) -> Iterator[Any]:
    for event, value in events:
        if event == "start_map":
            yield from _object(events, exports)
        elif event == "start_array":
            yield from _elements(events)
        else:
            yield value


def read_document(text: IO[str], matcher: Matcher) -> Iterator[Row | BadRow]:
    source, rows = _Source(text, matcher.file), JsonRows(matcher)

    def read() -> Iterator[Row | BadRow]:
        number = 0
        try:
            for record in _records(ijson.basic_parse(source, multiple_values=True), matcher.exports):
                number += 1
                source.record_chars = 0
                if isinstance(record, dict):
                    yield rows.row(number, None, record, record)
                else:
                    yield BadRow(number, None, str(record), RowError("invalid JSON", "each record must be an object"))
        except (ijson.JSONError, RecursionError):
            # The parser's message quotes the file. Unlike a bad line, this leaves no way to find the next record.
            raise InputError(
                f"{matcher.file} is cut off or is not valid JSON after record {number:,}. Copy or export it again."
            ) from None

    return rows.checked(read(), "holds no records.")
