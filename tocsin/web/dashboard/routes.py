"""Mounts the pages. The server has checked the host, the origin and the token before any of this runs."""

import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated

from fastapi import FastAPI, Request, Response
from fastapi import Path as InPath
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from nicegui import app as pages
from nicegui import ui

from tocsin.errors import TocsinError
from tocsin.web.access import caller_of
from tocsin.web.dashboard.basemap.tiles import MAX_ZOOM, Sheet, tile
from tocsin.web.dashboard.brief import Brief
from tocsin.web.dashboard.campaigns import Campaigns
from tocsin.web.dashboard.frame import Frame, title_of
from tocsin.web.dashboard.health import Health
from tocsin.web.dashboard.pulse import Pulse
from tocsin.web.dashboard.subscribing.page import Subscriptions
from tocsin.web.dashboard.watch.page import Watch
from tocsin.web.site import Site

_ASSETS = Path(__file__).with_name("assets")
_BUILDERS: dict[str, Callable[[Frame, Mapping[str, str]], object]] = {
    "/": Watch,
    "/health": Health,
    "/campaigns": Campaigns,
    "/subscriptions": Subscriptions,
    "/brief": Brief,
}
_NO_PAGE = """<!doctype html>
<html lang="en">
<meta name="color-scheme" content="light dark">
<title>No such page · Tocsin</title>
<body style="font: 16px/1.5 system-ui, sans-serif; max-width: 28rem; margin: 20vh auto 0">
<h1>No such page</h1>
<p>Go to <a href="/">the map</a>. For programs, <a href="/api/v1/openapi.json">the schema</a> describes the API.</p>
</html>"""
_TileIndex = Annotated[int, InPath(ge=0, lt=2**MAX_ZOOM)]


def _tile(sheet: Sheet, zoom: Annotated[int, InPath(ge=0, le=MAX_ZOOM)], x: _TileIndex, y: _TileIndex) -> Response:
    return Response(tile(sheet, zoom, x, y), media_type="image/svg+xml", headers={"Cache-Control": "max-age=86400"})


def _head() -> str:
    """A file's time is in its address, so that an upgrade gets past the browser's cache."""
    links = {path: f"/assets/{path.name}?{path.stat().st_mtime_ns}" for path in sorted(_ASSETS.iterdir())}
    styles = [f'<link rel="stylesheet" href="{link}">' for path, link in links.items() if path.suffix == ".css"]
    return "".join(styles) + f'<script src="{links[_ASSETS / "dashboard.js"]}"></script>'


def mount(app: FastAPI, site: Site) -> None:
    """Once in a process: NiceGUI has one application."""
    pulse, head = Pulse(site), _head()

    def add(path: str) -> None:
        @ui.page(path, title=title_of(path))
        async def page(request: Request) -> None:
            ui.add_head_html(head)
            _BUILDERS[path](Frame(site, caller_of(request), pulse, path), request.query_params)

    # These are shown to the officer, and are no fault of the server's.
    logging.getLogger("nicegui").addFilter(lambda record: not isinstance(record.msg, TocsinError))
    for path in _BUILDERS:
        add(path)
    pages.get("/basemap/{sheet}/{zoom}/{x}/{y}.svg")(_tile)
    pages.exception_handler(404)(lambda request, error: HTMLResponse(_NO_PAGE, 404))
    pages.mount("/assets", StaticFiles(directory=_ASSETS))
    ui.run_with(
        app,
        title="Tocsin",
        favicon=_ASSETS / "icon.svg",
        language="en-GB",
        tailwind=False,
        binding_refresh_interval=None,
        reconnect_timeout=15,
        show_welcome_message=False,
    )
