"""A user's table of labelled posts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tocsin.errors import InputError, RowError
from tocsin.model.heads import Head
from tocsin.tables import BadRow, Column, ReadOptions, Row, open_table
from tocsin.tables.posts import AUTHOR, DATE, LANG, TEXT, TIME, post_text, written_time
from tocsin.tables.times import TimeReader
from tocsin.tables.values import as_identifier
from tocsin.training import labels
from tocsin.training.examples import Examples, Label, Rows

MAX_ROWS = 5_000_000
_COLUMNS = (TEXT, TIME, DATE, LANG, Column("group", (AUTHOR.name, *AUTHOR.synonyms)))


@contextmanager
def _at(file: str, row: Row | BadRow, remedy: str = "") -> Iterator[None]:
    """One bad row refuses the file: training on the others would hide it."""
    try:
        yield
    except (RowError, InputError) as error:
        raise InputError(f"{row.where(file)}: {str(error).rstrip('.')}.{remedy}") from None


@dataclass(frozen=True)
class Labelled:
    name: str
    examples: Examples
    rows: Sequence[Row]
    options: ReadOptions

    def __getitem__(self, rows: Rows) -> "Labelled":
        return Labelled(self.name, self.examples[rows], [self.rows[row] for row in rows], self.options)

    def has(self, column: str) -> bool:
        return any(row.values.get(column) not in (None, "") for row in self.rows)

    def column(self, name: str) -> list[str | None]:
        values = []
        for row in self.rows:
            with _at(self.name, row):
                values.append(as_identifier(row.values.get(name), name))
        return values

    def times_ms(self) -> NDArray[np.int64]:
        reader, times = TimeReader(self.options.date_order, lambda: map(written_time, self.rows)), []
        for row in self.rows:
            with _at(self.name, row, " To do without times, pass --split text."):
                times.append(reader.milliseconds(written_time(row)))
        return np.array(times, np.int64)


def _read(path: Path, wanted: Sequence[Column], options: ReadOptions) -> tuple[str, list[Row]]:
    rows: list[Row] = []
    columns = {column.name: column for column in (*wanted, *_COLUMNS)}  # `--by lang` keeps its synonyms
    with open_table(path, list(columns.values()), options) as table:
        for row in table:
            with _at(table.name, row):
                if isinstance(row, BadRow):
                    raise row.error
                if len(rows) == MAX_ROWS:
                    raise RowError("too many rows", f"a labelled table may have {MAX_ROWS:,}. Take a sample")
                if "text" not in row.values:
                    raise RowError("no text field")
                rows.append(Row(row.number, row.line, "", row.values | {"text": post_text(row.values["text"])}))
    if not any(row.values["text"] for row in rows):
        raise InputError(f"{table.name} has no row with a text. Pass --column text=NAME if another column holds it.")
    return table.name, rows


def _spellings(file: str, rows: Sequence[Row], column: str) -> list[str | None]:
    values = []
    for row in rows:
        with _at(file, row):
            values.append(labels.spelling(row.values.get(column), column))
    return values


def read_labelled(
    path: Path,
    names: Sequence[str] | None,
    options: ReadOptions,
    known: Sequence[Head] = (),
    extra: Sequence[str] = (),
) -> Labelled:
    """The label columns in `names`, or if that is None, those of the `known` heads that the file has.

    A column with no known head gets one from its values. `extra` names further columns to keep.
    """
    if clash := [name for name in names or () if name in {column.name for column in _COLUMNS}]:
        raise InputError(f'"{clash[0]}" cannot name a label. Pass --labels other --column other={clash[0]}.')
    wanted = [
        Column(name, required=names is not None) for name in ([head.name for head in known] if names is None else names)
    ]
    file, rows = _read(path, [*wanted, *(Column(name) for name in extra)], options)
    values = {column.name: _spellings(file, rows, column.name) for column in wanted}
    if names and (blank := [name for name in names if not any(values[name])]):
        raise InputError(f'{file} has no value under "{blank[0]}".')
    try:
        heads = labels.heads_for({name: column for name, column in values.items() if any(column)}, known)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None

    def labelled() -> Iterator[tuple[str, dict[str, Label]]]:
        for at, row in enumerate(rows):
            with _at(file, row):
                yield row.values["text"], {head.name: labels.label(head, values[head.name][at]) for head in heads}

    return Labelled(file, Examples.of(heads, labelled()), rows, options)
