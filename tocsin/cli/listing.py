"""Rows on standard output, streamed, as a table, CSV or JSON Lines."""

import csv
import sys
from collections.abc import Iterable, Sequence
from itertools import chain, islice

import msgspec

from tocsin.cli.options import Format
from tocsin.cli.terminal import printable
from tocsin.files import FORMULA_STARTS

_ROWS_TO_SIZE_COLUMNS = 1000


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:f}".rstrip("0").removesuffix(".")
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _inert(value: object) -> str:
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else _text(value)


def print_json_lines(records: Iterable[object]) -> None:
    encoder = msgspec.json.Encoder()
    sys.stdout.buffer.writelines(encoder.encode(record) + b"\n" for record in records)
    sys.stdout.buffer.flush()


def _print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    rest = iter(rows)
    top = [header, *islice(rest, _ROWS_TO_SIZE_COLUMNS)]
    columns = list(zip(*top, strict=True))
    widths = [max(len(_text(value)) for value in column) for column in columns]
    pads = [str.ljust if isinstance(column[-1], str) else str.rjust for column in columns]
    for row in chain(top, rest):
        cells = (pad(_text(value), width) for value, pad, width in zip(row, pads, widths, strict=True))
        print(printable("  ".join(cells).rstrip()))


def print_rows(header: Sequence[str], rows: Iterable[Sequence[object]], output: Format) -> None:
    if output is Format.JSONL:
        print_json_lines(dict(zip(header, row, strict=True)) for row in rows)
    elif output is Format.CSV:
        csv.writer(sys.stdout, lineterminator="\n").writerows(map(_inert, row) for row in chain([header], rows))
    else:
        _print_table(header, rows)
    sys.stdout.flush()
