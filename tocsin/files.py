"""Writing a file or folder so that nobody ever sees half of it, and removing old ones."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

FORMULA_STARTS = tuple("=+-@\t\r")
"""A spreadsheet runs text that starts with one of these, so in a CSV file it gets an apostrophe before it."""


@contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    """A hidden folder on the same file system as `path`, removed on leaving."""
    scratch = Path(tempfile.mkdtemp(prefix=f".{path.name}.", dir=path.parent))
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to create. It takes the place of `path` only if the block ends without an error."""
    with scratch_beside(path) as scratch:
        draft = scratch / path.name
        yield draft
        if path.is_dir():
            path.rename(scratch / f"{path.name}.old")
        draft.replace(path)


def expire_files(folder: Path, age: timedelta) -> None:
    for path in folder.glob("[!.]*"):
        with suppress(FileNotFoundError):  # another process got there first
            if path.stat().st_mtime < time.time() - age.total_seconds():
                path.unlink()
