"""`run`, `serve`, `collect` and `worker`: the commands that go on until they are stopped."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from typing import Annotated, NoReturn

from typer import Argument

from tocsin.cli import options
from tocsin.cli.terminal import report, status_of
from tocsin.errors import InputError


class Stage(StrEnum):
    LOCATE = "locate"
    SCORE = "score"
    AGGREGATE = "aggregate"
    ALL = "all"
    ALERTS = "alerts"


def until_stopped(service: Callable[[], None]) -> NoReturn:
    from tocsin.agents.failures import cause

    status = 0
    try:
        with suppress(KeyboardInterrupt, SystemExit):  # Ctrl-C and SIGTERM are how a service is meant to end
            status = status_of(service)
    except Exception as error:  # noqa: BLE001
        report(f"Error: stopped by {cause(error)}. Nothing unfinished was acknowledged, so starting again is safe.")
        status = 1
    sys.stderr.flush()
    os._exit(status)  # a thread that is stuck in the model or on a socket must not hold up the exit


def run(
    sources: Annotated[
        list[str] | None,
        Argument(
            metavar="[SOURCE]...",
            help="x, bluesky, mastodon, telegram or file:PATH. NAME:URL picks a server. With none, posts come by API.",
        ),
    ] = None,
    host: options.Host = None,
    port: options.Port = None,
    area: options.InArea = None,
    model: options.Model = None,
    device: options.OnDevice = None,
    columns: options.Columns = None,
    encoding: options.Encoding = None,
    date_order: options.DateOrder = None,
    metrics_port: options.MetricsPort = None,
    data_dir: options.DataDir = None,
) -> None:
    """Collect live posts and run every stage, the alerts, the API and the dashboard, in this one process."""
    from tocsin.app import live
    from tocsin.streams.collectors import open_collector

    settings = options.settings(
        data_dir=data_dir, host=host, port=port, area=area, model=model, device=device, metrics_port=metrics_port
    )
    reading = options.read_options(columns, encoding, date_order)
    named = (source.partition(":") for source in dict.fromkeys(sources or ()))
    collectors = [open_collector(name, target or None, reading) for name, _, target in named]
    until_stopped(lambda: live.run(collectors, settings))


def serve(host: options.Host = None, port: options.Port = None, data_dir: options.DataDir = None) -> None:
    """Serve the dashboard and the API for a store. It raises alerts once it is sent posts, and collects none."""
    from tocsin.app import live

    settings = options.settings(data_dir=data_dir, host=host, port=port)
    until_stopped(lambda: live.serve(settings))


def collect(
    source: Annotated[str, Argument(help="x, bluesky, mastodon, telegram or file.")],
    target: Annotated[str | None, Argument(help="The file to follow, or a server's URL.")] = None,
    area: options.InArea = None,
    columns: options.Columns = None,
    encoding: options.Encoding = None,
    date_order: options.DateOrder = None,
    metrics_port: options.MetricsPort = None,
    data_dir: options.DataDir = None,
) -> None:
    """Collect from one live source: into Kafka in a cluster, and otherwise as `run` does, but with no server."""
    from tocsin.app import live
    from tocsin.streams.collectors import open_collector

    settings = options.settings(data_dir=data_dir, area=area, metrics_port=metrics_port)
    if settings.kafka and area:
        raise InputError("In a cluster, the area applies where posts are placed. Pass it to `tocsin worker locate`.")
    collector = open_collector(source, target, options.read_options(columns, encoding, date_order))
    until_stopped(lambda: live.collect(collector, settings))


def worker(
    stage: Annotated[Stage, Argument(help="A stage, all three, or the detector with delivery.")],
    area: options.InArea = None,
    model: options.Model = None,
    device: options.OnDevice = None,
    metrics_port: options.MetricsPort = None,
    data_dir: options.DataDir = None,
) -> None:
    """Run a stage as a faust agent between Kafka topics. Start more of one to scale it."""
    from tocsin.app import live
    from tocsin.app.worker import work

    settings = options.settings(data_dir=data_dir, area=area, model=model, device=device, metrics_port=metrics_port)
    if stage is Stage.ALERTS:
        if area or model or device:
            raise InputError("The detector neither places nor scores posts. Pass that option to the worker that does.")
        until_stopped(lambda: live.alert(settings))
    stages = [one.value for one in (Stage.LOCATE, Stage.SCORE, Stage.AGGREGATE) if stage in (one, Stage.ALL)]
    until_stopped(lambda: work(stages, settings))
