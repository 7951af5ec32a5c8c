"""CSV and TSV. A broken row costs that row alone, even when it leaves a quote open."""

import csv
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import dropwhile, islice
from operator import length_hint, not_
from typing import NamedTuple

from tocsin.errors import InputError, RowError
from tocsin.tables.columns import Matcher
from tocsin.tables.lines import MAX_LINE_CHARS, check_text
from tocsin.tables.rows import BadRow, Row

_DELIMITERS = ",\t;|"
_HEADER_WITHIN_LINES = 30

csv.field_size_limit(MAX_LINE_CHARS + 1)


class Header(NamedTuple):
    at: int
    """Its line, from 0."""
    delimiter: str
    names: list[str]

    @property
    def columns(self) -> list[str]:
        """Without the unnamed ones that a spreadsheet leaves at the end."""
        return list(dropwhile(not_, reversed(self.names)))[::-1]


class _Tape:
    """Feeds lines to the CSV parser and remembers those of the current record, so that they can be read again."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines
        self._again: deque[str] = deque()
        self.record: list[str] = []

    def __iter__(self) -> "_Tape":
        return self

    def __next__(self) -> str:
        line = self._again.popleft() if self._again else next(self._lines)
        self.record.append(line)
        return line

    def keep_first_line(self) -> None:
        self._again.extendleft(reversed(self.record[1:]))
        del self.record[1:]


def find_header(lines: Sequence[str], matcher: Matcher) -> Header:
    """The line and delimiter that name the most known columns, which passes over any title above the header."""
    candidates = [
        Header(at, delimiter, [name.strip() for name in names])
        for at, line in enumerate(lines[:_HEADER_WITHIN_LINES])
        if line.strip()
        for delimiter in _DELIMITERS
        for names in csv.reader([line.replace("\r", " ")], delimiter=delimiter, skipinitialspace=True)
    ]
    if not candidates:
        raise InputError(f"{matcher.file} is empty.")
    best = max(candidates, key=lambda candidate: len(matcher.match(candidate[2])))
    if not matcher.match(best[2]):
        best = candidates[0]
    return max((c for c in candidates if c[0] == best[0]), key=lambda c: (len(matcher.match(c[2])), len(c[2])))


def _records(lines: Iterator[str], delimiter: str, width: int) -> Iterator[tuple[list[str], list[str] | RowError]]:
    """Each record's lines, with its fields or its fault."""
    tape = _Tape(lines)
    reader = csv.reader(tape, delimiter=delimiter, strict=True, skipinitialspace=True)
    while True:
        tape.record = []
        fields: list[str] | RowError
        try:
            fields = next(reader)
        except StopIteration:
            return
        except csv.Error:
            fields = RowError("broken quoting", 'quote the whole field, and write a quote inside it as ""')
        else:
            if len(fields) == width and len(tape.record) == 1:
                yield tape.record, fields
                continue
            if (len(fields) < width and "".join(fields).strip()) or "".join(fields[width:]).strip():
                fields = RowError("wrong number of fields", f"it has {len(fields)} and the header has {width}")
        failed = isinstance(fields, RowError)
        # Many TSV writers never quote, so there a quote that breaks or joins whole rows is just text.
        suspect = tape.record[:1] if failed else tape.record if len(tape.record) > 1 else []
        if delimiter == "\t" and suspect and all(line.count("\t") == width - 1 for line in suspect):
            tape.keep_first_line()
            fields = tape.record[0].rstrip("\n").split("\t")
        elif failed:
            tape.keep_first_line()
        yield tape.record, fields


def whole_lines(lines: Sequence[str], under: Header) -> int:
    """How many lines come before the first record whose quote is still open at their end."""
    rest, whole = iter([*lines, ""]), 0
    for record, _ in _records(rest, under.delimiter, len(under.columns)):
        if not length_hint(rest):  # it looked for one more line
            break
        whole += len(record)
    return whole


def take_header(lines: Iterator[str], matcher: Matcher, tsv_header: Sequence[str] | None) -> tuple[Header, list[str]]:
    """The header, and the lines under it that were taken while looking for it."""
    if tsv_header:
        return Header(-1, "\t", list(tsv_header)), []
    top = list(islice(lines, _HEADER_WITHIN_LINES))
    header = find_header(top, matcher)
    return header, top[header.at + 1 :]


def read_rows(lines: Iterator[str], under: Header, matcher: Matcher) -> Iterator[Row | BadRow]:
    at, delimiter, header = under.at, under.delimiter, under.columns
    positions = list(matcher.require(under.names).items())

    def rows() -> Iterator[Row | BadRow]:
        number, next_line = 0, at + 2
        for record, fields in _records(lines, delimiter, len(header)):
            line, next_line = next_line, next_line + len(record)
            if not isinstance(fields, RowError) and (not any(map(str.strip, fields)) or fields == header):
                continue
            number += 1
            raw = "".join(record)
            try:
                check_text(raw)
                if isinstance(fields, RowError):
                    raise fields
            except RowError as error:
                yield BadRow(number, line, raw, error)
            else:
                yield Row(number, line, raw, {name: fields[position] for name, position in positions})

    return rows()
