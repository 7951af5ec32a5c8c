"""`campaigns`."""

import typer

app = typer.Typer()
