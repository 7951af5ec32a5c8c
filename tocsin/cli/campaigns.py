"""`campaigns`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from tocsin.cli import options
from tocsin.cli.listing import print_rows
from tocsin.cli.terminal import progress, report

app = Typer()

_HEADER = ("start", "end", "accounts", "posts", "shared", "places", "sample")
_PLACES_IN_A_TABLE = 3


def _time(time_ms: int) -> str:
    return f"{datetime.fromtimestamp(time_ms // 1000, UTC):%Y-%m-%dT%H:%M:%SZ}"


@app.command()
def campaigns(
    file: Annotated[Path | None, Argument(help=f"{options.FILE_HELP} By default, the store's placed posts.")] = None,
    output: options.Output = options.Format.TABLE,
    min_accounts: Annotated[int, Option(min=2, help="How many accounts must post the same within a window.")] = 5,
    window: Annotated[int, Option(min=1, max=1440, metavar="MINUTES", help="The window's length.")] = 10,
    first: options.First = None,
    last: options.Last = None,
    columns: options.Columns = None,
    encoding: options.Encoding = None,
    date_order: options.DateOrder = None,
    data_dir: options.DataDir = None,
) -> None:
    """List groups of accounts that posted the same text, link or hashtags within minutes."""
    from tocsin.alerts.campaigns.bursts import Rule
    from tocsin.app import parts
    from tocsin.app.campaigns import Places, in_file
    from tocsin.geo.grid import Grid

    settings, weeks = options.settings(data_dir=data_dir), options.week_range(first, last)
    rule, mark = Rule(min_accounts, window), {}
    if file:
        places = Places(settings, parts.chosen_grid(settings) or Grid())
        with progress("Reading", "records") as update:
            reading = options.read_options(columns, encoding, date_order)
            found = in_file(file, reading, settings, places, rule, weeks, update)
    else:
        from tocsin.alerts.campaigns.stored import in_store

        with parts.store(settings) as store:
            places, found = Places(settings, store.grid()), in_store(store, rule, *weeks)
            mark = {"exercise": True} if store.is_exercise() else {}

    header, rows = [*_HEADER, *mark], []
    for one in found:
        names = places.names(one)
        if output is options.Format.TABLE and (more := names[_PLACES_IN_A_TABLE:]):
            names[_PLACES_IN_A_TABLE:] = [f"{len(more)} more"]
        size = _time(one.start_ms), _time(one.end_ms), len(one.accounts), one.posts
        if output is options.Format.JSONL:
            rows.append(
                [*size, one.shared, names, one.sample, *mark.values(), [*one.cells], one.accounts, one.post_ids]
            )
        else:
            rows.append([*size, "+".join(one.shared), "; ".join(names), one.sample or "", *mark.values()])
    print_rows(header + ["cells", "pseudonyms", "post_ids"] * (output is options.Format.JSONL), rows, output)
    report(f"Campaigns: {len(found):,}, with {sum(one.posts for one in found):,} posts.")
