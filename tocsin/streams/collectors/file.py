"""Follows a file that another program appends to, as `tail -F` does."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from tocsin.errors import InputError
from tocsin.streams import plain
from tocsin.streams.collectors.base import MAX_CHUNK_ITEMS, Chunk
from tocsin.streams.collectors.tail import Tail
from tocsin.streams.files import known_exports, read_row
from tocsin.streams.items import BadPayload, Item
from tocsin.streams.platforms import Reading
from tocsin.streams.platforms.homes import load_homes
from tocsin.tables import STDIN, BadRow, ReadOptions, Row
from tocsin.tables.columns import Matcher
from tocsin.tables.delimited import Header, find_header, read_rows, whole_lines
from tocsin.tables.json_documents import is_document
from tocsin.tables.json_lines import is_json_lines, line_rows
from tocsin.tables.json_rows import JsonRows
from tocsin.tables.posts import MAX_POST_CHARS
from tocsin.tables.times import TimeReader

_POLL_S = 0.05
_KEEP_ALIVE_S = 5
_LONGEST_FIELD_LINES = 200

log = logging.getLogger(__name__)


class FileCollector:
    source = "file"

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._path = path.expanduser().absolute()
        self.name = f"file:{self._path}"
        self._encoding = options.encoding or "utf-8"
        if path == STDIN or (self._path.exists() and not self._path.is_file()):
            raise InputError(f"{path} is not a regular file. Name the file that the other program appends to.")
        if not "a\n".encode(self._encoding).endswith(b"a\n"):
            raise InputError(f"A file in {self._encoding} cannot be followed. Have it written in UTF-8.")
        self._matcher = Matcher(str(path), plain.columns(timed=True), options.columns, known_exports(options))
        self._reading = Reading(TimeReader(options.date_order), load_homes())
        self._json = JsonRows(self._matcher)
        self._header: tuple[int, Header | None] | None = None

    def read(self, cursor: str | None, stop: threading.Event) -> Iterator[Chunk]:
        alive_at, missed = 0.0, False
        self._header = None
        with closing(Tail(self._path, cursor)) as tail:
            while not stop.is_set():
                try:
                    results = self._next(tail, first=cursor is None)
                except FileNotFoundError:
                    if not missed:
                        log.warning("%s does not exist. Waiting for it.", self._path)
                    missed = True
                    stop.wait(_POLL_S)
                    continue
                except OSError as error:
                    raise InputError(
                        f"{self._path} cannot be read: {error.strerror}. Check it and its folder."
                    ) from None
                missed = False
                for start in range(0, len(results), MAX_CHUNK_ITEMS):
                    if stop.is_set():
                        return
                    if start + MAX_CHUNK_ITEMS >= len(results):
                        cursor = tail.cursor
                    yield Chunk.of(results[start : start + MAX_CHUNK_ITEMS], cursor)
                if not results and time.monotonic() >= alive_at:
                    alive_at = time.monotonic() + _KEEP_ALIVE_S
                    yield Chunk([], [], cursor)
                if not results:
                    stop.wait(_POLL_S)

    def _next(self, tail: Tail, first: bool) -> list[Item | BadPayload]:
        tail.find_place()
        rows = self._rows(tail, ended=False)
        while not rows and (following := tail.next_file()):
            if not (rows := self._rows(tail, ended=True)):
                tail.start(following)
                rows = self._rows(tail, ended=False)
        if first and any(isinstance(row, Row) for row in rows) and self._layout(tail) is None:
            self._check_columns(tail)
        try:
            results = [result for row in rows for result in read_row(row, self._reading)]
        except InputError as error:
            raise InputError(f"{self._path}: {error}") from None
        return [BadPayload(r.error.reason, r.error.detail, str(r.raw)) if isinstance(r, BadRow) else r for r in results]

    def _text(self, lines: list[bytes]) -> list[str]:
        decoded = (line.decode(self._encoding, "surrogateescape") for line in lines)
        return [line.removeprefix("\ufeff").replace("\r\n", "\n") for line in decoded]

    def _check_columns(self, tail: Tail) -> None:
        """Refuse JSON whose fields have other names, while the cursor has not yet passed over it."""
        self._json.checked(line_rows(self._text(tail.lines(0, ended=True)), self._json), "is not JSON Lines.")

    def _layout(self, tail: Tail, ended: bool = False) -> Header | None:
        """The header of the file in hand, or None for JSON Lines."""
        if self._header is None or self._header[0] != tail.files_opened:
            top = self._text(tail.lines(0, ended))
            start = "".join(top).lstrip()
            if is_document(start, self._matcher.exports):
                raise InputError(f"{self._path} is one JSON document, which cannot grow. Use `tocsin replay` for it.")
            header = None if is_json_lines(start, self._path) else find_header(top, self._matcher)
            self._header = tail.files_opened, header
        return self._header[1]

    def _rows(self, tail: Tail, ended: bool) -> list[Row | BadRow]:
        """The next whole rows, with the tail moved past them."""
        while lines := tail.lines(tail.offset, ended):
            text = self._text(lines)
            rows: list[Row | BadRow] = []
            if "".join(text).strip():
                if header := self._layout(tail, ended):
                    top = header.at + 1 if tail.offset == 0 else 0
                    whole = top + whole_lines(text[top:], header)
                    # A quote that stays open for longer than any post is a fault, and holds up no other row.
                    held = text[whole:]
                    if not ended and len(held) <= _LONGEST_FIELD_LINES and sum(map(len, held)) <= MAX_POST_CHARS:
                        lines, text = lines[:whole], text[:whole]
                    rows = list(read_rows(iter(text[top:]), header, self._matcher))
                else:
                    rows = list(line_rows(text, self._json))
            size = sum(map(len, lines))
            # A place just under a header would be found in the next file too.
            if not rows and (not size or (tail.offset == 0 and size < MAX_POST_CHARS)):
                break
            tail.advance(size)
            if rows:
                return rows
        return []
