"""`export`: the store as tensors and GIS files."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tocsin.cli import event_options, options
from tocsin.cli.terminal import progress, report
from tocsin.errors import InputError

if TYPE_CHECKING:
    from tocsin.export.cube import Cube

Box = Annotated[
    str | None, Option(metavar="W,S,E,N", help="West, south, east, north. By default, the box around all posts.")
]
Like = Annotated[Path | None, Option(metavar="RASTER", help="Use this raster's grid and projection, keeping totals.")]
Averaged = Annotated[
    list[str] | None, Option(metavar="NAME=RASTER", help="Add a raster that can be averaged, such as a density.")
]
Summed = Annotated[
    list[str] | None, Option(metavar="NAME=RASTER", help="Add a raster that can be added up, such as a head count.")
]
MinAuthors = Annotated[int, Option(min=0, help="Make every cell and week with fewer distinct authors missing.")]
Follow = Annotated[bool, Option("--follow", help="Keep running: write a file as each week closes or is revised.")]
Every = Annotated[float, Option(min=0.1, max=86_400, metavar="SECONDS", help="How often --follow looks.")]


def _once(cube: Cube, out: Path) -> None:
    from tocsin.export.output import export, manifest_path

    with progress("Exporting", "weeks") as update:

        def track(weeks: Sequence[str]) -> Iterator[str]:
            for done, week in enumerate(weeks):
                update(done, done / len(weeks))
                yield week

        written = export(cube, out, track)
    weeks, channels, height, width = cube.shape
    uncovered, least = sum(not cube.hours_covered(week) for week in cube.weeks), cube.extras.min_authors
    report(
        "EXERCISE. "
        * cube.exercise
        + f"Wrote {weeks} weeks ({cube.weeks[0]} to {cube.weeks[-1]}, {uncovered} without data) × "
        f"{channels} channels × {height} × {width} cells, holding {cube.posts['inside']:,} posts."
        + f" Another {cube.posts['outside']:,} lie outside it." * bool(cube.posts["outside"])
        + f" Cells with fewer than {least} authors in a week are missing." * bool(least)
    )
    if cube.posts["outside"] and not cube.posts["inside"] and not cube.extras.template:
        report("No post falls in that box. Its order is west,south,east,north: longitude comes first.")
    print(*written, manifest_path(out), sep="\n")


def export(
    out: Annotated[Path, Argument(help="NAME.zarr, NAME.tif (a file for each week), NAME.parquet or NAME.geojson.")],
    bbox: Box = None,
    like: Like = None,
    first: options.First = None,
    last: options.Last = None,
    static: Averaged = None,
    static_total: Summed = None,
    min_authors: MinAuthors = 0,
    follow: Follow = False,
    every: Every = 30,
    event_file: Annotated[Path | None, event_options.FILE] = None,
    keep: event_options.Keep = None,
    event_dates: event_options.Dates = None,
    event_columns: event_options.Columns = None,
    event_encoding: event_options.Encoding = None,
    event_date_order: event_options.DateOrder = None,
    data_dir: options.DataDir = None,
) -> None:
    """Write weekly tensors or tables, for a forecaster or a GIS."""
    from tocsin.alerts.campaigns.share import weekly_shares
    from tocsin.app import parts
    from tocsin.export.cube import Cube, Extras
    from tocsin.export.follow import Follower
    from tocsin.export.frame import GLOBE
    from tocsin.export.output import format_of
    from tocsin.export.static import Static
    from tocsin.export.template import Template
    from tocsin.geo.grid import parse_box

    format_of(out)
    if bbox is not None:
        parse_box(bbox)
        if like:
            raise InputError("--like sets the area too. Leave out --bbox.")
    weeks = options.week_range(first, last)
    statics = [*map(Static, static or ()), *(Static(choice, total=True) for choice in static_total or ())]
    about_events = keep, event_dates, event_columns, event_encoding, event_date_order
    if any(about_events) and not event_file:
        raise InputError("--keep and the --event options describe an event file. Pass --events FILE too.")
    events = event_options.events(event_file, *about_events, "--bbox or --like") if event_file else None
    with parts.store(options.settings(data_dir=data_dir)) as store:
        extras = Extras(Template(like) if like else None, events, statics, min_authors)
        if not follow:
            _once(Cube(store, weekly_shares, bbox, *weeks, extras), out)
            return
        follower = Follower(store, partial(Cube, store, weekly_shares, bbox or GLOBE, extras=extras), out, *weeks)
        report(f"{store.place}: writing each week as it closes. Ctrl-C stops it.")
        for path, revision in follower.follow(every):
            print(path, flush=True)
            if revision:
                report(f"{path.name} has changed since it was first written, and is now revision {revision}.")
