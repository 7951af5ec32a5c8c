"""The real server on a loopback port, with a page and a websocket that stand where the dashboard does."""

import threading
from datetime import UTC, datetime

import httpx
from fastapi import Request, WebSocket

from tests.alerts.delivery.world import incident
from tests.support import PARIS, imprint, ms, scored, write
from tocsin.agents.failures import Patience
from tocsin.alerts import register
from tocsin.alerts.incident import Change
from tocsin.app import wiring
from tocsin.app.serving import open_site
from tocsin.settings import load_settings
from tocsin.web import tokens
from tocsin.web.access import LOCAL, Role, caller_of
from tocsin.web.app import create_app

TEXT = "<script>alert(1)</script> gunfire at the theatre tonight, many people are hurt"


def _pages(app, site):
    @app.get("/page")
    def page(request: Request):
        return caller_of(request).name

    @app.websocket("/socket")
    async def echo(socket: WebSocket):
        await socket.accept()
        async for text in socket.iter_text():
            await socket.send_text(text)


class Served:
    def __init__(self, folder, store, port):
        self.folder, self.store, self.port = folder, store, port
        self.url, self.started = f"http://127.0.0.1:{port}", threading.Event()
        self.http = httpx.Client(base_url=self.url, timeout=60)
        self.restart()

    def restart(self, sink=None, **settings):
        self.http.cookies.clear()
        self.settings = load_settings(data_dir=self.folder, **settings)
        self.site = open_site(self.store, self.settings, threading.Event(), sink)
        self.gate = create_app(self.site, _pages)

    def with_pipeline(self, scorer):
        writer = wiring.claim(self.settings, self.store)
        self.restart(wiring.pipeline(self.settings, writer, scorer, Patience()).store)

    async def application(self, scope, receive, send):
        self.started.set()
        await self.gate(scope, receive, send)

    def token(self, role, name=None):
        return {"Authorization": f"Bearer {tokens.create(self.store, LOCAL, name or role, Role(role))}"}

    def call(self, method, path, status=200, **options):
        answer = self.http.request(method, f"/api/v1{path}", **options)
        assert answer.status_code == status, answer.text
        return answer.json() if "json" in answer.headers.get("content-type", "") and answer.content else answer.text

    def get(self, path, status=200, headers=None, **params):
        return self.call("GET", path, status, headers=headers, params=params)

    def post(self, path, json=None, status=200, **options):
        return self.call("POST", path, status, json=json, **options)


def attack(store, fingerprint="key", **fields):
    """Six accounts post one report in Paris, which is a campaign too, and an alert is raised."""
    posts = [
        scored(n, f"2015-11-13T21:0{n}:1{n}", author=n, wording=n, evidence=TEXT, imprint=imprint(TEXT))
        for n in range(1, 7)
    ]
    write(store.writer(fingerprint), posts, key_fingerprint=fingerprint)
    period = {"since_ms": ms("2015-11-13T21:00"), "until_ms": ms("2015-11-13T21:59")}
    made = incident(ms("2015-11-13T22:00"), cell=PARIS, signals=("violence",), **period | fields)
    return register.save(store, made, Change.RAISED)


def post(text="Warplanes bombed a market in Aleppo, killing ten people", **fields):
    return {"time": datetime.now(UTC).isoformat(), "text": text} | fields
