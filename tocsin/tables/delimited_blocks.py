"""CSV and TSV as columns. Arrow passes over broken quoting in silence, so it gets only the stretches that have none."""

import io
from collections.abc import Iterator, Mapping, Sequence
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace
from pyarrow import csv

from tocsin.tables.blocks import Block
from tocsin.tables.columns import Matcher
from tocsin.tables.delimited import Header, read_rows, whole_lines
from tocsin.tables.lines import MAX_LINE_CHARS, read_lines
from tocsin.tables.rows import BadRow, Row

STRETCH_CHARS = 6_000_000
_LINES_TO_CLOSE_A_QUOTE = 1000


def _is_regular(data: bytes, delimiter: str) -> bool:
    # Between quotes, a tab may show that they are text and join two rows. The row reader judges that.
    quoted = '[^"\\t]' if delimiter == "\t" else '[^"]'
    field = f'(?:"(?:{quoted}|"")*"| *(?:[^" \\n{delimiter}][^\\n{delimiter}]*)?)'
    whole = pa.array([data], pa.binary())
    return bool(pc.match_substring_regex(whole, f"^(?:{field}[\\n{delimiter}])*$")[0].as_py())


def _parsed(stretch: str, header: Header, fields: Mapping[str, str]) -> pa.RecordBatch | None:
    """None unless the row reader would find the same rows and no fault."""
    wanted = list(dict.fromkeys(fields.values()))
    # One character is found thirty times as fast as two.
    at_a_seam = "\ufeff" in stretch and (stretch.startswith("\ufeff") or "\n\ufeff" in stretch)
    try:
        if at_a_seam or not _is_regular(data := stretch.encode(), header.delimiter):
            return None
        table = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(column_names=header.names, block_size=len(data) + 1, use_threads=False),
            csv.ParseOptions(delimiter=header.delimiter, newlines_in_values=True),
            csv.ConvertOptions(
                include_columns=wanted, column_types=dict.fromkeys(wanted, pa.string()), check_utf8=False
            ),
        )
    except (UnicodeError, pa.ArrowInvalid):
        return None
    # A blank row and a repeat of the header are no records. One column that has neither rules both out.
    for name in wanted if len(table) else ():
        if not pc.any(pc.is_in(pc.utf8_trim_whitespace(table[name]), pa.array(["", name]))).as_py():
            return table.combine_chunks().to_batches()[0]
    return None


def read_blocks(
    taken: Sequence[str], text: IO[str], header: Header, matcher: Matcher
) -> Iterator[Block | Row | BadRow]:
    """The rows of the lines in `taken`, and then of the rest of `text`."""
    fields = {name: header.names[position] for name, position in matcher.require(header.names).items()}
    lines, held, number, ended = read_lines(text), "".join(taken), 0, False
    while not ended:
        fresh = text.read(STRETCH_CHARS)
        ended = len(fresh) < STRETCH_CHARS
        parts = [held, fresh, next(lines, "")]
        quotes = sum(part.count('"') for part in parts)
        while quotes % 2 and len(parts) < _LINES_TO_CLOSE_A_QUOTE and len(parts[-1]) <= MAX_LINE_CHARS:
            parts.append(next(lines, ""))
            quotes += parts[-1].count('"')
        if len(parts[-1]) > MAX_LINE_CHARS:
            parts.append("\n")  # its own ending was cut off
        stretch, held = "".join(parts), ""
        if len(stretch) <= MAX_LINE_CHARS and (batch := _parsed(stretch, header, fields)) is not None:
            yield Block(number + 1, batch, fields)
            number += len(batch)
            header = header._replace(at=header.at + stretch.count("\n"))
            continue
        some = list(read_lines(io.StringIO(stretch)))
        whole = len(some) if ended else whole_lines(some, header)
        for row in read_rows(iter(some[:whole]), header, matcher):
            number += 1
            yield replace(row, number=number)
        held, header = "".join(some[whole:]), header._replace(at=header.at + whole)
