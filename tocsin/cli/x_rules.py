"""`x-rules`: which posts X's filtered stream sends."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from tocsin.cli import options
from tocsin.cli.listing import print_rows
from tocsin.cli.terminal import report

if TYPE_CHECKING:
    from tocsin.streams.collectors.x_api import XApi

_HEADER = ("id", "rule", "tag")

app = Typer(help="Choose which posts X sends. X charges for each one.", no_args_is_help=True)


def _api() -> XApi:
    from tocsin.streams.collectors.x_api import XApi

    return XApi()


@app.command("list")
def list_rules(output: options.Output = options.Format.TABLE, data_dir: options.DataDir = None) -> None:
    """Print the rules in force."""
    print_rows(_HEADER, _api().rules(), output)


@app.command()
def add(
    rule: Annotated[str, Argument(help='In X\'s syntax, as in "(shelling OR airstrike) Kharkiv".')],
    tag: Annotated[str | None, Option(help="A name to know it by.")] = None,
    output: options.Output = options.Format.TABLE,
    data_dir: options.DataDir = None,
) -> None:
    """Add a rule, and print it with its id."""
    print_rows(_HEADER, _api().add_rule(rule, tag), output)


@app.command()
def remove(
    ids: Annotated[list[str], Argument(help="As `list` prints them.")], data_dir: options.DataDir = None
) -> None:
    """Remove rules."""
    _api().remove_rules(ids)
    report(f"Rules removed: {len(set(ids))}.")
