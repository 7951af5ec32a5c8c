"""Opening a file or standard input and recognising its format by content."""

from __future__ import annotations

import io
import lzma
import os
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from xopen import xopen

from tocsin.errors import InputError
from tocsin.tables.columns import Column, Exports, Matcher
from tocsin.tables.delimited import read_rows, take_header
from tocsin.tables.json_documents import is_document, read_document
from tocsin.tables.json_lines import is_json_lines, read_json_lines
from tocsin.tables.lines import decoded, guess_encoding, read_lines
from tocsin.tables.rows import BadRow, Row

if TYPE_CHECKING:
    from tocsin.tables.blocks import Block

STDIN = Path("-")
_TABLE_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet")
_HEAD_BYTES = 1 << 20


@dataclass(frozen=True)
class ReadOptions:
    """What the user said about a file."""

    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None
    date_order: str | None = None
    """Either dmy or mdy."""

    def __post_init__(self) -> None:
        try:
            b" ".decode(self.encoding or "utf-8", "ignore")
        except LookupError:
            raise InputError(f'--encoding knows no "{self.encoding}". Try utf-8, utf-16, cp1251 or cp1256.') from None


@dataclass(frozen=True)
class Table:
    """Iterate once for the rows, or else over `in_blocks`."""

    name: str
    rows: Iterable[Row | BadRow]
    share_read: Callable[[], float | None]
    """From 0 to 1, or None for a pipe."""
    blocks: Callable[[], Iterable[Block | Row | BadRow]] | None = None

    def __iter__(self) -> Iterator[Row | BadRow]:
        with _reading(self.name):
            yield from self.rows

    def in_blocks(self) -> Iterator[Block | Row | BadRow]:
        """The same rows in the same order, but as columns wherever the format allows it."""
        with _reading(self.name):
            yield from self.blocks() if self.blocks else self.rows


class _Rewound(io.RawIOBase):
    """A stream that cannot seek, with the bytes already taken from it put back."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head = io.BytesIO(head)
        self._rest = rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{name} does not exist. Check the path.") from None
    except IsADirectoryError:
        raise InputError(f"{name} is a folder. Name the files in it, as in {name}/*.csv.") from None
    except PermissionError:
        raise InputError(f"{name} cannot be read: permission denied.") from None
    except UnicodeError as error:
        raise InputError(f"{name} cannot be decoded ({error}). Check it, or pass --encoding.") from None
    except Exception as error:
        # Each decompressor has an error class of its own, and xopen chooses among them by platform.
        decompressing = any(name in type(error).__module__ for name in ("zlib", "isal", "zstd"))
        if decompressing or isinstance(error, OSError | EOFError | lzma.LZMAError | zipfile.BadZipFile):
            raise InputError(f"{name} is cut off or damaged ({error}). Copy or download it again.") from None
        raise


def _seekable(stream: IO[bytes], stack: ExitStack) -> IO[bytes]:
    """Parquet and zip keep their index at the end, so a pipe is first copied to disk."""
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(stream, copy)
    return copy


def _only_member(name: str, archive: zipfile.ZipFile) -> IO[bytes]:
    members = [item for item in archive.infolist() if not item.is_dir() and "__MACOSX/" not in item.filename]
    if "[Content_Types].xml" in archive.namelist():
        raise InputError(f"{name} is a workbook. Save the sheet as CSV.")
    # A data set often comes with its codebook.
    members = [item for item in members if item.filename.lower().endswith(_TABLE_SUFFIXES)] or members
    if len(members) != 1 or members[0].flag_bits & 1:
        raise InputError(f"{name} must hold one table, with no password. Unpack it and name the files.")
    return archive.open(members[0])


def _delimited(
    text: IO[str], matcher: Matcher, tsv_header: Sequence[str] | None, share_read: Callable[[], float | None]
) -> Table:
    lines = read_lines(text)
    header, taken = take_header(lines, matcher, tsv_header)

    def blocks() -> Iterator[Block | Row | BadRow]:
        from tocsin.tables.delimited_blocks import read_blocks  # pyarrow is slow to import

        return read_blocks(taken, text, header, matcher)

    return Table(matcher.file, read_rows(chain(taken, lines), header, matcher), share_read, blocks)


@contextmanager
def open_table(
    path: Path,
    columns: Sequence[Column],
    options: ReadOptions | None = None,
    tsv_header: Sequence[str] | None = None,
    exports: Exports | None = None,
) -> Iterator[Table]:
    """Open a table and check its columns. `tsv_header` names those of a tab-separated file that has no header."""
    options = options or ReadOptions()
    name = "standard input" if path == STDIN else str(path)
    matcher = Matcher(name, columns, options.columns, exports)
    with ExitStack() as stack:
        with _reading(name):
            source = 0 if path == STDIN else path
            file = stack.enter_context(open(source, "rb", closefd=path != STDIN))
            size = os.fstat(file.fileno()).st_size if file.seekable() else 0
            if file.peek(4).startswith(b"PK\x03\x04"):
                stream = _only_member(name, zipfile.ZipFile(file if size else _seekable(file, stack)))
            else:
                stream = xopen(file, "rb", threads=0)
            head = stack.enter_context(stream).read(_HEAD_BYTES)
            if not head:
                raise InputError(f"{name} is empty.")
            whole = io.BufferedReader(_Rewound(head, stream), 1 << 16)

            def share_read() -> float | None:
                return None if not size else 1 if file.closed else file.tell() / size

            if head.startswith(b"PAR1"):
                from tocsin.tables.parquet import ParquetRows  # pyarrow is slow to import

                parquet = ParquetRows(file if stream is file and size else _seekable(whole, stack), matcher)
                table = Table(name, parquet, parquet.share_read, parquet.blocks)
            else:
                encoding = options.encoding or guess_encoding(name, head)
                start = head.decode(encoding, "ignore").lstrip("\ufeff \t\r\n")
                if is_document(start, matcher.exports):
                    table = Table(name, read_document(io.TextIOWrapper(whole, encoding), matcher), share_read)
                elif is_json_lines(start, path):
                    table = Table(name, read_json_lines(read_lines(decoded(whole, encoding)), matcher), share_read)
                else:
                    table = _delimited(decoded(whole, encoding), matcher, tsv_header, share_read)
        yield table
