"""Arguments in, tables out. Each command imports what it needs when it runs, so that `--help` is instant."""

import signal
import sys

import typer

from tocsin.cli import posts, replay, results
from tocsin.cli.terminal import report, show_logs
from tocsin.errors import TocsinError

app = typer.Typer(
    help="Early warning of collective violence from public social posts.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, and so posts
)
for command in (replay.demo, replay.replay, results.cells, results.export, posts.locate, posts.score):
    app.command()(command)


def main() -> None:
    show_logs()
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        app(prog_name="tocsin")
    except TocsinError as error:
        report(f"Error: {error}")
        sys.exit(error.exit_code)
    except OSError as error:
        report(f"Error: {error.strerror or error}" + (f": {error.filename}" if error.filename else "."))
        sys.exit(TocsinError.exit_code)
