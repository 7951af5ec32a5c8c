"""`cells` and `export`: what the store holds."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tocsin.cli import options
from tocsin.cli.listing import print_rows
from tocsin.cli.terminal import progress, report


def cells(
    output: options.Output = options.Format.TABLE,
    first: options.First = None,
    last: options.Last = None,
    data_dir: options.DataDir = None,
) -> None:
    """Print a row for each cell and week with posts."""
    from tocsin.app import parts
    from tocsin.store.counts import measure_names
    from tocsin.store.store import signals_of

    with parts.store(options.settings(data_dir=data_dir)) as store:
        weeks, grid = store.weeks(*options.week_range(first, last)), store.grid()
        if not weeks:
            report(f"{store.place} has no posts{' in those weeks' if first or last else ''}.")
        signals = signals_of(weeks)
        mark = {"exercise": True} if store.is_exercise() else {}

        def rows() -> Iterator[list[object]]:
            for week, model in weeks.items():
                for counts in store.cells(week, model):
                    measures = counts.measures(signals)
                    yield [week, counts.cell, *grid.centre(counts.cell), *measures, *mark.values()]

        print_rows(["week", "cell", "lat", "lon", *measure_names(signals), *mark], rows(), output)


def export(
    out: Annotated[Path, Argument(help="NAME.zarr for one tensor, or NAME.tif for one GeoTIFF a week.")],
    bbox: Annotated[
        str | None, Option(metavar="W,S,E,N", help="West, south, east, north. By default, the box around all posts.")
    ] = None,
    first: options.First = None,
    last: options.Last = None,
    data_dir: options.DataDir = None,
) -> None:
    """Write weekly tensors for a forecaster or a GIS."""
    from tocsin.alerts.campaigns.share import weekly_shares
    from tocsin.app import parts
    from tocsin.export.cube import Cube
    from tocsin.export.output import export, manifest_path

    with parts.store(options.settings(data_dir=data_dir)) as store, progress("Exporting", "weeks") as update:

        def track(weeks: Sequence[str]) -> Iterator[str]:
            for done, week in enumerate(weeks):
                update(done, done / len(weeks))
                yield week

        cube = Cube(store, weekly_shares, bbox, *options.week_range(first, last))
        written = export(cube, out, track)
    weeks, channels, height, width = cube.shape
    report(
        "EXERCISE. "
        * cube.exercise
        + f"Wrote {weeks} weeks ({cube.weeks[0]} to {cube.weeks[-1]}, {cube.hours_covered.count(0)} without data) × "
        f"{channels} channels × {height} × {width} cells, holding {cube.posts_read:,} posts."
    )
    if not cube.posts_read:
        report("No post falls in that box. Its order is west,south,east,north: longitude comes first.")
    print(*written, manifest_path(out), sep="\n")
