"""`locate` and `score`: one stage over a file, a JSON line for each post, nothing stored."""

from collections.abc import Iterator
from contextlib import closing
from itertools import compress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tocsin.cli import options
from tocsin.cli.listing import print_json_lines
from tocsin.records import Location

File = Annotated[Path, Argument(help=options.FILE_HELP)]


def locate(
    file: File,
    explain: Annotated[bool, Option("--explain", help="Add the candidates, and why one won.")] = False,
    columns: options.Columns = None,
    encoding: options.Encoding = None,
    data_dir: options.DataDir = None,
) -> None:
    """Print where each post is."""
    from tocsin.app import parts
    from tocsin.batching import batched
    from tocsin.geo.grid import Grid
    from tocsin.streams.files import open_posts
    from tocsin.streams.items import Entry
    from tocsin.streams.rejects import Rejects

    settings = options.settings(data_dir=data_dir)
    grid = parts.chosen_grid(settings) or Grid()
    with (
        closing(Rejects(settings.data_dir)) as rejects,
        open_posts(file, options.read_options(columns, encoding), rejects, timed=False) as posts,
    ):
        locator = parts.locator(settings, parts.area(settings))

        def lines(batch: list[Entry]) -> Iterator[dict[str, object]]:
            places = locator.locate_many([entry.text for entry in batch], [entry.clues for entry in batch])
            for entry, where in zip(batch, places, strict=True):
                line: dict[str, object] = {"id": entry.label()}
                if isinstance(where, Location):
                    line |= {"lat": where.lat, "lon": where.lon, "cell": grid.cell(where.lat, where.lon)}
                    line |= {"place": where.place, "country": where.country, "basis": where.basis}
                else:
                    line |= dict.fromkeys(("lat", "lon", "cell", "place", "country", "basis"))
                if explain:
                    line["explanation"] = locator.explain(entry.text, entry.clues)
                yield line

        for batch in batched(posts.entries(), settings.batch_size):
            print_json_lines(lines(batch))


def score(
    file: File,
    model: options.Model = None,
    device: options.OnDevice = None,
    batch_size: options.BatchSize = None,
    columns: options.Columns = None,
    encoding: options.Encoding = None,
    data_dir: options.DataDir = None,
) -> None:
    """Print each post's scores, and the signals over their threshold."""
    from tocsin.app import parts
    from tocsin.batching import batched
    from tocsin.streams.files import open_posts
    from tocsin.streams.rejects import Rejects

    settings = options.settings(data_dir=data_dir, model=model, device=device, batch_size=batch_size)
    with (
        closing(Rejects(settings.data_dir)) as rejects,
        open_posts(file, options.read_options(columns, encoding), rejects, timed=False) as posts,
    ):
        scorer = parts.scorer(settings)
        signals = list(scorer.model.thresholds)
        for batch in batched(posts.entries(), settings.batch_size):
            print_json_lines(
                {
                    "id": entry.label(),
                    "scores": dict(zip(signals, scores, strict=True)),
                    "flags": list(compress(signals, scorer.model.flags(scores))),
                }
                for entry, scores in zip(batch, scorer.score([entry.text for entry in batch]), strict=True)
            )
