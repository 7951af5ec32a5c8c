"""`gazetteer`: the lists of local place names that add to the built-in one."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from tocsin.cli import options
from tocsin.cli.listing import print_rows

app = Typer(help="Add local place names to the built-in gazetteer.", no_args_is_help=True)


@app.command()
def add(
    file: Annotated[Path, Argument(help="A GeoNames dump, an OCHA settlement table, or a table of name, lat, lon.")],
    name: Annotated[str | None, Option(help="What to call it. By default, the file's name.")] = None,
    columns: options.Columns = None,
    encoding: options.Encoding = None,
    output: options.Output = options.Format.TABLE,
    data_dir: options.DataDir = None,
) -> None:
    """Add a file's settlements, replacing any earlier list of the same name."""
    from tocsin.geo.gazetteer import Gazetteer
    from tocsin.geo.index import world_index
    from tocsin.geo.local import LocalGazetteers
    from tocsin.geo.settlements import read_settlements

    settings = options.settings(data_dir=data_dir)
    name = name or re.sub(r"\W+", "-", file.name.partition(".")[0]).strip("-") or "local"
    world = Gazetteer(world_index(settings.cache_dir))
    entries, skipped = read_settlements(file, options.read_options(columns, encoding), world)
    local = LocalGazetteers(settings.data_dir)
    local.save(name, entries)
    local.open(settings.cache_dir)
    print_rows(("name", "places", "skipped"), [(name, len(entries), skipped)], output)


@app.command("list")
def show(output: options.Output = options.Format.TABLE, data_dir: options.DataDir = None) -> None:
    """List the added gazetteers."""
    from tocsin.geo.local import LocalGazetteers

    sizes = LocalGazetteers(options.settings(data_dir=data_dir).data_dir).sizes()
    print_rows(("name", "places"), sizes.items(), output)


@app.command()
def remove(name: str, data_dir: options.DataDir = None) -> None:
    """Remove an added gazetteer."""
    from tocsin.geo.local import LocalGazetteers

    LocalGazetteers(options.settings(data_dir=data_dir).data_dir).remove(name)
