"""Messages and progress, on standard error."""

import logging
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tocsin.errors import TocsinError

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LOG_PROGRESS_EVERY_S = 15


def printable(text: str) -> str:
    """Text from a file must not move the cursor, recolour the screen or start a line of its own."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def report(message: str) -> None:
    print(printable(message), file=sys.stderr)


def status_of(command: Callable[[], object]) -> int:
    """Run it, and turn a failure that the user can act on into one message and an exit status."""
    try:
        command()
    except TocsinError as error:
        report(f"Error: {error}")
        return error.exit_code
    except OSError as error:
        report(f"Error: {error.strerror or error}" + (f": {error.filename}" if error.filename else "."))
        return TocsinError.exit_code
    return 0


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        report(record.getMessage())


def show_logs() -> None:
    logger = logging.getLogger("tocsin")
    logger.handlers = [_Handler()]
    logger.setLevel(logging.INFO)
    logger.propagate = False
    # Libraries log what they are handling when they fail, and that may be a post or a token.
    logging.getLogger().addHandler(logging.NullHandler())


@contextmanager
def progress(verb: str, unit: str) -> Iterator[Callable[[int, float | None], None]]:
    """Yield a function that takes a count and the share done. A terminal gets a bar, and a log a line now and then."""
    from rich.console import Console
    from rich.progress import Progress, TextColumn

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), TextColumn(f"{{task.fields[count]:,}} {unit}"))
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(verb, total=None, count=0)
        logged = time.monotonic()

        def update(count: int, share: float | None) -> None:
            nonlocal logged
            bar.update(task, total=None if share is None else 1, completed=share, count=count)
            if not console.is_terminal and time.monotonic() - logged >= _LOG_PROGRESS_EVERY_S:
                logged = time.monotonic()
                report(f"{verb}: {count:,} {unit}" + ("" if share is None else f", {share:.0%}"))

        yield update
