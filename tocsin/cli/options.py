"""The options that several commands share."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from tocsin.errors import InputError
from tocsin.records import Device

if TYPE_CHECKING:
    from tocsin.settings import Settings
    from tocsin.tables import ReadOptions


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSONL = "jsonl"


class Order(StrEnum):
    DMY = "dmy"
    MDY = "mdy"


FILE_HELP = "CSV, TSV, JSON, Parquet or a platform's export, plain or compressed; - for standard input."

DataDir = Annotated[Path | None, Option(help="Where the store and the hash key live. Also TOCSIN_DATA_DIR.")]
Output = Annotated[Format, Option("--format", help="How to print the rows.")]
Columns = Annotated[
    list[str] | None, Option("--column", metavar="FIELD=NAME", help="The column that holds a field, as in text=Body.")
]
Encoding = Annotated[str | None, Option(help="The file's text encoding, if it is not recognised.")]
DateOrder = Annotated[Order | None, Option(help="How to read 03/04/2016.")]
Model = Annotated[str | None, Option(help="A Hugging Face classifier (hub name or folder), or a bundle.")]
OnDevice = Annotated[Device | None, Option(help="Where to score. By default, CUDA if there is one.")]
BatchSize = Annotated[int | None, Option(help="Posts in a batch. It changes speed and memory, never results.")]
InArea = Annotated[
    str | None, Option(help="Keep only posts in these countries (SY,IQ), this box (W,S,E,N) or this GeoJSON file.")
]
MetricsPort = Annotated[int | None, Option(help="Serve /metrics and /healthz on this loopback port.")]
Host = Annotated[str | None, Option(help="The address to serve on: 127.0.0.1 by default. Any other needs a token.")]
Port = Annotated[int | None, Option(help="The port to serve on: 8000 by default, and 0 for any that is free.")]
First = Annotated[str | None, Option("--from", metavar="WEEK", help="The first week: 2015-W46, or a day in it.")]
Last = Annotated[str | None, Option("--to", metavar="WEEK", help="The last week.")]


def settings(**options: Any) -> Settings:
    from tocsin.settings import load_settings

    return load_settings(**options)


def read_options(columns: list[str] | None, encoding: str | None, date_order: Order | None = None) -> ReadOptions:
    from tocsin.tables import ReadOptions

    chosen = {}
    for choice in columns or []:
        field, equals, name = choice.partition("=")
        if not equals:
            raise InputError(f'--column "{choice}" must look like text=Body: the field, then the name in the file.')
        chosen[field.strip()] = name.strip()
    return ReadOptions(chosen, encoding, date_order)


def week_range(first: str | None, last: str | None) -> tuple[str | None, str | None]:
    from tocsin.weeks import parse_week

    first, last = (week and parse_week(week) for week in (first, last))
    if first and last and first > last:
        raise InputError(f"--from {first} is after --to {last}. Swap them.")
    return first, last
