"""`cells`: what the store holds."""

from collections.abc import Iterator

from tocsin.cli import options
from tocsin.cli.listing import print_rows
from tocsin.cli.terminal import report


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
