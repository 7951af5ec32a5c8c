"""Arguments in, tables out. Each command imports what it needs when it runs, so that `--help` is instant."""

import io
import signal
import sys

import typer

from tocsin.cli import (
    alerts,
    campaigns,
    corpus,
    dead_letters,
    demo,
    doctor,
    export,
    gazetteer,
    grafana,
    posts,
    replay,
    results,
    services,
    subscriptions,
    tokens,
    training,
    x_rules,
)
from tocsin.cli.terminal import show_logs, status_of

app = typer.Typer(
    help="Early warning of collective violence from public social posts.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, and so posts
)
app.command()(demo.demo)
app.command()(replay.replay)
app.command()(results.cells)
app.command()(export.export)
app.command()(posts.locate)
app.command()(posts.score)
app.add_typer(alerts.app, name="alerts", rich_help_panel="Alerts")
app.add_typer(subscriptions.app, name="subscriptions", rich_help_panel="Alerts")
app.add_typer(campaigns.app, rich_help_panel="Alerts")  # unnamed, so its command stands at the top
app.command(rich_help_panel="Models")(corpus.corpus)
app.command(rich_help_panel="Models")(training.train)
app.command(rich_help_panel="Models")(training.evaluate)
app.command()(doctor.doctor)
app.add_typer(gazetteer.app, name="gazetteer")
app.command(rich_help_panel="Live")(services.run)
app.command(rich_help_panel="Live")(services.serve)
app.command(rich_help_panel="Live")(services.collect)
app.command(rich_help_panel="Live")(services.worker)
app.add_typer(dead_letters.app, name="dead-letters", rich_help_panel="Live")
app.add_typer(grafana.app, name="grafana", rich_help_panel="Live")
app.add_typer(x_rules.app, name="x-rules", rich_help_panel="Live")
app.add_typer(tokens.app, name="tokens", rich_help_panel="Access")
app.command(rich_help_panel="Access")(tokens.audit)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # place names, whatever the locale
    show_logs()
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    sys.exit(status_of(lambda: app(prog_name="tocsin")))
