"""`corpus`: posts labelled by the violence near them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from tocsin.cli import event_options, options
from tocsin.cli.listing import print_rows
from tocsin.cli.terminal import progress, report

if TYPE_CHECKING:
    from tocsin.events.catalogue import Events
    from tocsin.events.corpus import Tally


def _print_labels(tally: Tally, events: Events, output: options.Format) -> None:
    from tocsin.events.labels import RADII_KM, WINDOWS

    if tally.incomplete:
        report(
            f"{tally.incomplete:,} placed posts have a window that runs past {events.dates()}, so those labels are "
            "empty. If the event file covers more than that, pass --event-dates."
        )
    positives = tally.positives.reshape(len(WINDOWS), -1).tolist()
    rows = ([window, *counts] for window, counts in zip(WINDOWS, positives, strict=True))
    print_rows(["positives", *(f"geo{km}" for km in RADII_KM)], rows, output)


def corpus(
    posts: Annotated[Path, Argument(help=options.FILE_HELP)],
    event_file: Annotated[Path, event_options.FILE],
    out: Annotated[Path, Option("--out", "-o", help="NAME.parquet or NAME.csv.")],
    near_only: Annotated[bool, Option("--near-events-only", help="Leave out the posts with no label at 1.")] = False,
    labels_only: Annotated[bool, Option("--labels-only", help="Write only ids and labels, for sharing.")] = False,
    area: options.InArea = None,
    columns: options.Columns = None,
    encoding: options.Encoding = None,
    date_order: options.DateOrder = None,
    keep: event_options.Keep = None,
    event_dates: event_options.Dates = None,
    event_columns: event_options.Columns = None,
    event_encoding: event_options.Encoding = None,
    event_date_order: event_options.DateOrder = None,
    output: options.Output = options.Format.TABLE,
    data_dir: options.DataDir = None,
) -> None:
    """Label each placed post by the violent events near it, in the days before and after."""
    from tocsin.app.corpus import PlacedPosts
    from tocsin.events.corpus import check_output, write_corpus
    from tocsin.streams.files import open_posts
    from tocsin.streams.rejects import Rejects

    settings = options.settings(data_dir=data_dir, area=area)
    check_output(out, [posts, event_file])
    with (
        closing(Rejects(settings.data_dir)) as rejects,
        open_posts(posts, options.read_options(columns, encoding, date_order), rejects) as file,
        progress("Labelling", "records") as update,
    ):
        placed = PlacedPosts(file, settings)
        about_events = keep, event_dates, event_columns, event_encoding, event_date_order
        events = event_options.events(event_file, *about_events, "--area")

        def tracked() -> Iterator[Any]:
            for batch in placed:
                update(file.records_read, file.share_read())
                yield batch

        tally = write_corpus(tracked(), events, out, near_only, labels_only)
    left_out = placed.skipped + Counter({"rejected": rejects.reasons.total(), "not near": tally.left_out})
    report(
        f"Wrote {tally.written:,} of {file.records_read:,} records to {out}, {tally.near:,} of them near an event. "
        f"Left out: {', '.join(f'{reason} {count:,}' for reason, count in left_out.items()) or 'none'}."
    )
    _print_labels(tally, events, output)
