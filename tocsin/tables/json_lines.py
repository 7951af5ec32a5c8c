"""JSON Lines. Each line names its own fields."""

import json
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from tocsin.errors import InputError, RowError
from tocsin.tables.columns import Matcher
from tocsin.tables.lines import check_text
from tocsin.tables.rows import BadRow, Row

_COLUMNS_WITHIN_ROWS = 100


def _decode(line: str) -> dict[str, Any]:
    check_text(line)
    try:
        # Unlike stricter parsers, this one reads the NaN and the halved emoji that real exports hold.
        record = json.loads(line, strict=False)
    except (ValueError, RecursionError) as error:
        raise RowError(
            "invalid JSON", getattr(error, "msg", "it is nested too deeply or holds a huge number")
        ) from None
    if not isinstance(record, dict):
        raise RowError("invalid JSON", "each line must be one object")
    return record


def read_json_lines(lines: Iterator[str], matcher: Matcher) -> Iterator[Row | BadRow]:
    names: dict[str, None] = {}

    @lru_cache(maxsize=256)
    def fields(keys: tuple[str, ...]) -> list[tuple[str, str]]:
        return [(name, keys[position]) for name, position in matcher.match(keys).items()]

    def rows() -> Iterator[Row | BadRow]:
        filled = ((line, raw) for line, raw in enumerate(lines, 1) if raw.strip())
        for number, (line, raw) in enumerate(filled, 1):
            try:
                record = _decode(raw)
            except RowError as error:
                yield BadRow(number, line, raw, error)
            else:
                if number <= _COLUMNS_WITHIN_ROWS:
                    names.update(dict.fromkeys(record))
                yield Row(number, line, raw, {name: record[key] for name, key in fields(tuple(record))})

    rest = rows()
    top = list(islice(rest, _COLUMNS_WITHIN_ROWS))
    if not names:
        raise InputError(f"{matcher.file} is not JSON Lines. Write one object on each line, as `jq -c '.[]'` does.")
    matcher.require(list(names))
    return chain(top, rest)
