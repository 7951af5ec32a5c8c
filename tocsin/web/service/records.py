"""Posts from the body of a request, read as a file's are."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from tocsin.errors import InputError, RowError
from tocsin.streams import plain
from tocsin.streams.files import known_exports, read_row
from tocsin.streams.items import Item
from tocsin.streams.platforms import Reading
from tocsin.streams.platforms.homes import load_homes
from tocsin.tables import BadRow, ReadOptions, Row
from tocsin.tables.columns import Matcher
from tocsin.tables.json_lines import line_rows
from tocsin.tables.json_rows import JsonRows
from tocsin.web.errors import TooLargeError

MAX_RECORDS = 5000
_FORMS = 'Send a JSON object such as {"time": "...", "text": "..."}, an array of them, or JSON Lines, in UTF-8.'
_OPTION_ADVICE = re.compile(r"\. [^.]*--[a-z].*")


def _rows(body: bytes) -> Iterator[Row | BadRow]:
    rows = JsonRows(Matcher("The body", plain.columns(timed=True), {}, known_exports(ReadOptions())))
    text = body.decode("utf-8-sig", "surrogateescape").strip()
    try:
        document = json.loads(text.encode(), strict=False)
    except (ValueError, RecursionError) as error:
        if not re.search(r"^\{.*\}\s*$", text, re.MULTILINE) or text.startswith("["):
            where = f" ({error})" if isinstance(error, json.JSONDecodeError) else ""
            raise InputError(f"The body is not JSON{where}. {_FORMS}") from None
        yield from line_rows(text.split("\n"), rows)
        return
    if isinstance(document, dict) and isinstance(document.get("posts"), list):
        document = document["posts"]
    for number, record in enumerate(document if isinstance(document, list) else [document], 1):
        if isinstance(record, dict):
            yield rows.row(number, None, "", record)
        else:
            yield BadRow(number, None, "", RowError("invalid JSON", "each record must be an object"))


def _without_options(error: RowError) -> RowError:
    """A client has no command line."""
    return RowError(error.reason, _OPTION_ADVICE.sub("", error.detail))


def _items(body: bytes) -> Iterator[tuple[int, Item | RowError]]:
    reading = Reading(homes=load_homes())
    for row in _rows(body):
        try:
            for got in read_row(row, reading):
                yield row.number, _without_options(got.error) if isinstance(got, BadRow) else got
        except InputError as error:
            yield row.number, _without_options(RowError("ambiguous value", str(error)))


def read(body: bytes) -> list[tuple[int, Item | RowError]]:
    """Each with the number of its record, from 1. A platform's page is one record with many posts."""
    items = list(islice(_items(body), MAX_RECORDS + 1))
    if len(items) > MAX_RECORDS:
        raise TooLargeError(f"A request may hold {MAX_RECORDS:,} posts. Send them in several.")
    return items
