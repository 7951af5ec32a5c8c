"""`replay` and `demo`: posts through the whole pipeline, and the account of them."""

from __future__ import annotations

import shlex
from dataclasses import astuple, fields
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tocsin.cli import options
from tocsin.cli.alert_views import print_incidents
from tocsin.cli.listing import print_json_lines, print_rows
from tocsin.cli.terminal import printable, progress
from tocsin.errors import InputError

if TYPE_CHECKING:
    from tocsin.app.replay import Account


class AccountFormat(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"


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
    if account.top_places:
        print("EXERCISE. " * account.exercise + "Top places, each in its peak week (unverified model output):")
        header = [field.name for field in fields(account.top_places[0])]
        print_rows(header, map(astuple, account.top_places), options.Format.TABLE)
    else:
        print("No placed post was flagged in these weeks.")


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


def demo(
    seed: Annotated[int, Option(help="Another seed gives other posts about the same events.")] = 0,
    data_dir: options.DataDir = None,
) -> None:
    """Run an invented exercise through the real pipeline, in a store of its own."""
    from tocsin.app.demo import run_demo
    from tocsin.store.identity import EXERCISE_NOTICE

    print(EXERCISE_NOTICE, end="\n\n", flush=True)
    with progress("EXERCISE", "records") as update:
        exercise = run_demo(options.settings(data_dir=data_dir), seed, update)
    _print_account(exercise.account)
    print("\nEXERCISE. Its alerts, of which nobody is notified:")
    print_incidents(exercise.alerts, options.Format.TABLE)
    there = f"--data-dir {shlex.quote(str(exercise.data_dir))}"
    print(f"\nThe exercise's tensor: {exercise.export}")
    print(f"Its cells: TOCSIN_REDIS= tocsin cells {there}")
    if exercise.alerts:
        print(f"An alert's evidence: TOCSIN_REDIS= tocsin alerts show {exercise.alerts[-1].id} {there}")
