"""The exercise as it unfolds, with the live detector and the dashboard."""

import logging
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import msgspec
from pydantic import SecretStr
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tocsin.agents.failures import Patience
from tocsin.agents.health import Health
from tocsin.alerts.detector import Progress
from tocsin.alerts.watch import GRACE_MS
from tocsin.app.alerting import alert_tasks
from tocsin.app.crew import together
from tocsin.app.demo import Debrief, Exercise
from tocsin.app.playback import Playback
from tocsin.app.serving import web
from tocsin.settings import Settings, is_loopback
from tocsin.store import clock, watch
from tocsin.store.store import Store
from tocsin.web.server import Server
from tocsin.weeks import HOUR_MS

_NO_VISIT = ("/healthz", "/metrics", "/signin")

log = logging.getLogger(__name__)


def _noticing(app: ASGIApp, visited: threading.Event) -> ASGIApp:
    async def noticed(scope: Scope, receive: Receive, send: Send) -> None:
        async def sent(message: Message) -> None:
            if message.get("status") == 200 and scope["path"] not in _NO_VISIT:
                visited.set()
            await send(message)

        await app(scope, receive, sent)

    return noticed


def _is_judged(store: Store) -> bool:
    """Whether the detector has closed every hour that is due."""
    due, saved = (clock.now_ms(store) - GRACE_MS) // HOUR_MS - 1, watch.progress(store)
    return saved is not None and msgspec.json.decode(saved, type=Progress).closed >= due


def _until(condition: Callable[[], bool], stop: threading.Event) -> bool:
    """False if `stop` came first."""
    while not condition():
        if stop.wait(0.1):
            return False
    return True


@dataclass(frozen=True)
class Show:
    exercise: Exercise
    server: Server
    token: str | None
    """Made for this run, if it needs one and was given none."""

    def run(
        self, playback: Playback, speed: float, on_open: Callable[[], None], on_end: Callable[[Debrief], None]
    ) -> None:
        """Until interrupted. The story waits for its first visitor, who would otherwise miss it."""
        store, settings, stop = self.exercise.store, self.exercise.settings, self.server.stop
        self.server.app = _noticing(self.server.app, visited := threading.Event())
        self.server.held.listen()  # whoever reads the address may come at once
        on_open()

        def story() -> None:
            if not _until(visited.is_set, stop):
                return
            log.info("The exercise has begun.")
            if playback.play(speed, stop) and _until(lambda: _is_judged(store), stop):
                on_end(self.exercise.debrief(playback))
                stop.wait()

        together([self.server, story, *alert_tasks(store, settings, Health(settings.stall_s), Patience(0, stop))], stop)


def with_token(settings: Settings) -> tuple[Settings, str | None]:
    """The exercise's store is new, so it has no token of its own to serve beyond loopback with."""
    if settings.admin_token or is_loopback(settings.host):
        return settings, None
    token = secrets.token_urlsafe(24)
    return settings.model_copy(update={"admin_token": SecretStr(token)}), token


@contextmanager
def open_show(exercise: Exercise) -> Iterator[Show]:
    """The port is taken, or refused, at once."""
    settings, token = with_token(exercise.settings)
    with web(exercise.store, settings, threading.Event()) as server:
        yield Show(exercise, server, token)
