"""`doctor`."""

from typing import Annotated

from typer import Exit, Option

from tocsin.cli import options
from tocsin.cli.listing import print_rows
from tocsin.errors import InputError


def doctor(
    forget_feed: Annotated[str | None, Option(metavar="NAME", help="First drop a retired feed and its cursor.")] = None,
    output: options.Output = options.Format.TABLE,
    data_dir: options.DataDir = None,
) -> None:
    """Check the model, the gazetteer, Redis, Kafka and the feeds. Exits 1 if any check fails."""
    from tocsin.app import parts
    from tocsin.app.doctor import examine
    from tocsin.store import feeds

    settings = options.settings(data_dir=data_dir)
    if forget_feed:
        with parts.store(settings) as store:
            if not feeds.forget_feed(store, forget_feed):
                raise InputError(f'There is no feed "{forget_feed}". `tocsin doctor` lists them.')
    findings = list(examine(settings))
    rows = ((finding.check, "ok" if finding.ok else "FAILED", finding.detail) for finding in findings)
    print_rows(["check", "status", "detail"], rows, output)
    if not all(finding.ok for finding in findings):
        raise Exit(1)
