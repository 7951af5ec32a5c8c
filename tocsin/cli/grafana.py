"""`grafana`: the two dashboards, for a Grafana of your own."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from tocsin.cli import options
from tocsin.cli.terminal import printable

app = Typer(help="Give Grafana the situation and pipeline dashboards.", no_args_is_help=True)


@app.command()
def push(
    url: Annotated[str, Option(envvar="TOCSIN_GRAFANA_URL", help="Of Grafana's home page.")],
    data_dir: options.DataDir = None,
) -> None:
    """Create or replace them on a server, with the service account token in TOCSIN_GRAFANA_TOKEN."""
    from tocsin.web.grafana.push import push

    print(*map(printable, push(url)), sep="\n")


@app.command()
def write(folder: Annotated[Path, Argument(help="Where the two files go.")], data_dir: options.DataDir = None) -> None:
    """Write them as JSON, to provision or import."""
    from tocsin.web.grafana.documents import write

    print(*(printable(str(path)) for path in write(folder)), sep="\n")
