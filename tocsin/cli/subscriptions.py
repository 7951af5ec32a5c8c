"""`subscriptions`."""

import typer

app = typer.Typer()
