"""The `alerts` commands by which an officer gives verdicts and reads them back."""

import getpass
from typing import Annotated

from typer import Argument, Option, Typer

from tocsin.alerts.incident import Verdict, timestamp
from tocsin.cli import options
from tocsin.cli.listing import print_rows
from tocsin.cli.terminal import report
from tocsin.errors import InputError
from tocsin.weeks import now_ms

app = Typer()

Alert = Annotated[str, Argument(metavar="ID", help="As `alerts list` gives it.")]
Officer = Annotated[str | None, Option("--by", metavar="NAME", help="For the log. By default, your login name.")]

_PANEL = "Triage"


def _add_verdict(name: str, verdict: Verdict, summary: str) -> None:
    @app.command(name, help=summary, rich_help_panel=_PANEL)
    def command(
        alert: Alert,
        note: Annotated[str, Option(help="For the log. Subscribers do not see it.")] = "",
        officer: Officer = None,
        data_dir: options.DataDir = None,
    ) -> None:
        from tocsin.alerts.triage import rule
        from tocsin.app import parts

        with parts.store(options.settings(data_dir=data_dir)) as store:
            incident = rule(store, alert, verdict, officer or getpass.getuser(), now_ms(), note)
        report(f"{incident.id} ({incident.signal}, {incident.place}) is {verdict}.")


_add_verdict("acknowledge", Verdict.ACKNOWLEDGED, "Record that someone is looking at an alert.")
_add_verdict("confirm", Verdict.CONFIRMED, "Record that an alert is true, and tell those who heard of it.")
_add_verdict("dismiss", Verdict.DISMISSED, "Set an alert aside until it escalates or reopens.")
_add_verdict("retract", Verdict.RETRACTED, "Record that an alert is false, and tell those who heard of it.")


@app.command(rich_help_panel=_PANEL)
def label(
    post: Annotated[str, Argument(help="As `alerts show` gives it.")],
    labels: Annotated[list[str], Argument(metavar="SIGNAL=0|1...", help="As in violence=1 airstrike=0.")],
    officer: Officer = None,
    data_dir: options.DataDir = None,
) -> None:
    """Give a verdict on one post, to train a better model with."""
    from tocsin.alerts import triage
    from tocsin.app import parts

    given = {}
    for choice in labels:
        signal, _, value = choice.rpartition("=")
        if not signal or value not in ("0", "1"):
            raise InputError(f'"{choice}" must look like violence=1 or violence=0.')
        given[signal] = value == "1"
    with parts.store(options.settings(data_dir=data_dir)) as store:
        triage.label(store, post, given, officer or getpass.getuser(), now_ms())
    report(f"Labelled {post}.")


@app.command(rich_help_panel=_PANEL)
def labels(output: options.Output = options.Format.CSV, data_dir: options.DataDir = None) -> None:
    """Print the labelled posts as a training table: time, text, and 1, 0 or nothing for each signal."""
    from tocsin.alerts.triage import examples
    from tocsin.app import parts
    from tocsin.store.store import signals_of

    with parts.store(options.settings(data_dir=data_dir)) as store:
        (found, gone), signals = examples(store), signals_of(store.weeks())
    marks = ([int(post.labels[name]) if name in post.labels else None for name in signals] for post in found)
    rows = ([timestamp(post.time_ms), post.text, *own] for post, own in zip(found, marks, strict=True))
    print_rows(["time", "text", *signals], rows, output)
    if gone:
        report(f"Left out {gone:,} labelled posts whose text has expired or been deleted.")


@app.command(rich_help_panel=_PANEL)
def verdicts(output: options.Output = options.Format.TABLE, data_dir: options.DataDir = None) -> None:
    """Print the log of verdicts on alerts and posts, the oldest first."""
    from tocsin.alerts.triage import log
    from tocsin.app import parts

    with parts.store(options.settings(data_dir=data_dir)) as store:
        rows = ([timestamp(one.time_ms), one.officer, one.subject, one.word, one.note] for one in log(store))
        print_rows(["time", "officer", "subject", "verdict", "note"], rows, output)
