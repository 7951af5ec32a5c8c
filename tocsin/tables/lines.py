"""Lines of text from bytes, in bounded memory."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO

import chardet

from tocsin.errors import InputError, RowError

MAX_LINE_CHARS = 8_000_000
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1250", "cp1251", "cp1252"]
_ENCODINGS += ["cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874", "cp932", "cp949", "gb18030"]


def guess_encoding(file: str, head: bytes) -> str:
    guess = chardet.detect(head, max_bytes=len(head), include_encodings=_ENCODINGS)["encoding"]
    if guess is None:
        raise InputError(f"{file} is not a table. Give CSV, TSV, JSON Lines or Parquet.")
    encoding = codecs.lookup(guess).name
    # One damaged byte makes UTF-8 pass for a code page, which would garble every other row without a word.
    as_utf8 = head.decode(errors="replace")
    if not encoding.startswith("utf") and len(re.findall(r"[^\x00-\x7f]", as_utf8)) > 2 * as_utf8.count("\ufffd"):
        raise InputError(
            f"{file} mixes UTF-8 with other bytes. Pass --encoding utf-8 to read it and set the damaged rows aside."
        )
    return "utf-8" if encoding == "ascii" else encoding


def decoded(stream: IO[bytes], encoding: str) -> IO[str]:
    return io.TextIOWrapper(stream, encoding, errors="surrogateescape")


def read_lines(text: IO[str]) -> Iterator[str]:
    """Each line with its ending. An overlong line is cut just past the limit, for `check_text` to refuse."""
    while line := text.readline(MAX_LINE_CHARS + 1):
        if len(line) <= MAX_LINE_CHARS:
            # Files joined end to end carry a byte-order mark at each seam.
            yield line.removeprefix("\ufeff")
            continue
        rest = line
        while len(rest) > MAX_LINE_CHARS and not rest.endswith("\n"):
            rest = text.readline(MAX_LINE_CHARS + 1)
        yield line


def check_text(record: str) -> None:
    if len(record) > MAX_LINE_CHARS:
        raise RowError("too long", f"a row may have {MAX_LINE_CHARS:,} characters, and only that many are kept")
    try:
        record.encode("utf-16")  # the fastest search for the surrogates that stand for undecoded bytes
    except UnicodeError:
        raise RowError("undecodable bytes", "if the file uses a code page, name it, as in --encoding cp1251") from None
