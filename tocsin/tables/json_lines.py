"""JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from tocsin.errors import RowError
from tocsin.tables.columns import Matcher
from tocsin.tables.json_rows import JsonRows
from tocsin.tables.lines import check_text
from tocsin.tables.rows import BadRow, Row

# Unlike stricter parsers, this one reads the NaN and the halved emoji that real exports hold.
_DECODER = json.JSONDecoder(strict=False)


def is_json_lines(start: str, path: Path) -> bool:
    return start.startswith("{") or bool({".jsonl", ".ndjson"} & set(path.suffixes))


def decode_object(line: str) -> dict[str, Any]:
    check_text(line)
    try:
        record = _DECODER.decode(line)
    except (ValueError, RecursionError) as error:
        raise RowError(
            "invalid JSON", getattr(error, "msg", "it is nested too deeply or holds a huge number")
        ) from None
    if not isinstance(record, dict):
        raise RowError("invalid JSON", "each line must be one object")
    return record


def line_rows(lines: Iterable[str], rows: JsonRows) -> Iterator[Row | BadRow]:
    filled = ((line, raw) for line, raw in enumerate(lines, 1) if raw.strip())
    for number, (line, raw) in enumerate(filled, 1):
        try:
            record = decode_object(raw)
        except RowError as error:
            yield BadRow(number, line, raw, error)
        else:
            yield rows.row(number, line, raw, record)


def read_json_lines(lines: Iterator[str], matcher: Matcher) -> Iterator[Row | BadRow]:
    rows = JsonRows(matcher)
    problem = "is not JSON Lines. Write one object on each line, as `jq -c '.[]'` does."
    return rows.checked(line_rows(lines, rows), problem)
