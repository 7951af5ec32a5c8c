"""`replay`: posts through the whole pipeline, and the account of them."""

from __future__ import annotations

from dataclasses import astuple, fields
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tocsin.cli import options
from tocsin.cli.listing import print_json_lines, print_rows
from tocsin.cli.terminal import printable, progress
from tocsin.errors import InputError

if TYPE_CHECKING:
    from tocsin.app.hotspots import Hotspot
    from tocsin.app.replay import Account


class AccountFormat(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"


def print_top_places(places: list[Hotspot], mark: str = "") -> None:
    if places:
        print(f"{mark}Top places, each in its peak week (unverified model output):")
        print_rows([field.name for field in fields(places[0])], map(astuple, places), options.Format.TABLE)
    else:
        print("No placed post was flagged in these weeks.")


def _print_account(account: Account) -> None:
    lines = [
        ("read", account.read),
        ("  counted", account.counted),
        ("  duplicate", account.duplicate),
        ("  unplaced", account.unplaced),
        ("  too coarse", account.too_coarse),
    ]
    for outcome, reasons in (("rejected", account.rejected), ("skipped", account.skipped)):
        lines += [(f"  {outcome}", sum(reasons.values())), *((f"    {why}", count) for why, count in reasons.items())]
    width = max(len(label) for label, _ in lines)
    for label, count in lines:
        print(f"{label:{width}}  {count:{len(f'{account.read:,}')},}")
    print(printable(f"Scored by {', '.join(account.models) or 'no model'}, {account.backend}."), end="\n\n")
    print_top_places(account.top_places)


def replay(
    files: Annotated[list[Path], Argument(help=options.FILE_HELP)],
    model: options.Model = None,
    device: options.OnDevice = None,
    area: options.InArea = None,
    batch_size: options.BatchSize = None,
    columns: options.Columns = None,
    encoding: options.Encoding = None,
    date_order: options.DateOrder = None,
    output: Annotated[AccountFormat, Option("--format", help="How to print the account.")] = AccountFormat.TABLE,
    data_dir: options.DataDir = None,
) -> None:
    """Run archives through the pipeline into the store. Running it again is safe: no post counts twice."""
    from tocsin.app import parts
    from tocsin.app.replay import replay

    settings = options.settings(data_dir=data_dir, model=model, device=device, area=area, batch_size=batch_size)
    if settings.kafka and (model or device or area):
        raise InputError("In a cluster, the workers choose the model, the device and the area. Set them there.")
    reading = options.read_options(columns, encoding, date_order)
    with parts.store(settings) as store, progress("Replaying", "records") as update:
        account = replay(files, reading, store, settings, update)
    if output is AccountFormat.JSONL:
        print_json_lines([account])
    else:
        _print_account(account)
