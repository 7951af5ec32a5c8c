"""`dead-letters list` and `requeue`."""

from datetime import UTC, datetime

import typer

from tocsin.cli import options
from tocsin.cli.listing import print_rows

app = typer.Typer(help="Records that a stage could not process. They expire after 72 hours.", no_args_is_help=True)


@app.command("list")
def list_letters(output: options.Output = options.Format.TABLE, data_dir: options.DataDir = None) -> None:
    """Print those not yet requeued, without their text."""
    from tocsin.app.letters import open_letters, post_key

    with open_letters(options.settings(data_dir=data_dir)) as letters:
        rows = (
            (
                f"{datetime.fromtimestamp(letter.failed_ms / 1000, UTC):%FT%TZ}",
                letter.stage,
                letter.reason,
                post_key(letter),
                len(letter.payload),
            )
            for letter in letters.pending()
        )
        print_rows(["failed_at", "stage", "reason", "post", "bytes"], rows, output)


@app.command()
def requeue(data_dir: options.DataDir = None) -> None:
    """Send them through the stages again, once the cause is fixed."""
    from tocsin.app.letters import requeue

    print(f"Requeued {requeue(options.settings(data_dir=data_dir))}.")
