"""Health means progress: a live process that moves nothing is not healthy."""

import hmac
import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import prometheus_client

from tocsin.agents import metrics
from tocsin.errors import InputError
from tocsin.settings import Settings, is_loopback


class Health:
    def __init__(self, stall_s: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._stall_s = stall_s
        self._clock = clock
        self._progress: dict[str, float | None] = {}

    def expect(self, part: str) -> None:
        """The part is unhealthy until its first progress."""
        self._progress[part] = None
        metrics.HEALTHY.labels(part).set_function(lambda: self.report()[part])

    def progress(self, part: str) -> None:
        self._progress[part] = self._clock()

    def report(self) -> dict[str, bool]:
        now = self._clock()
        return {part: last is not None and now - last < self._stall_s for part, last in dict(self._progress).items()}


@contextmanager
def monitored(settings: Settings) -> Iterator[Health]:
    """Serve /metrics and /healthz, if the settings give a port."""
    health = Health(settings.stall_s)
    token = settings.metrics_token.get_secret_value() if settings.metrics_token else None

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            offered = self.headers.get("Authorization", "").encode()
            if token and not hmac.compare_digest(offered, f"Bearer {token}".encode()):
                self.send_error(401)
            elif self.path == "/metrics":
                self._answer(200, prometheus_client.CONTENT_TYPE_LATEST, prometheus_client.generate_latest())
            elif self.path == "/healthz":
                report = health.report()
                self._answer(
                    200 if report and all(report.values()) else 503, "application/json", json.dumps(report).encode()
                )
            else:
                self.send_error(404)

        def _answer(self, status: int, content_type: str, body: bytes) -> None:
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    if settings.metrics_port is None:
        yield health
        return
    address = settings.metrics_host, settings.metrics_port
    if not token and not is_loopback(address[0]):
        raise InputError(f"Serving metrics on {address[0]} needs a token. Set TOCSIN_METRICS_TOKEN.")
    try:
        server = ThreadingHTTPServer(address, Handler)
    except OSError as error:
        raise InputError(
            f"Cannot serve metrics on {address[0]}:{address[1]} ({error.strerror}). Choose another port."
        ) from None
    with server:
        threading.Thread(target=server.serve_forever, args=[0.2], daemon=True).start()
        try:
            yield health
        finally:
            server.shutdown()
