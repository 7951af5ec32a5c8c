"""Serving an application as one task among a process's threads."""

import errno
import gc
import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import uvicorn
from starlette.types import ASGIApp

from tocsin.errors import InputError

_GRACE_S = 2

log = logging.getLogger(__name__)


@contextmanager
def bound(host: str, port: int) -> Iterator[socket.socket]:
    """It does not listen yet, so a client is refused rather than kept waiting while the rest starts."""
    with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP) as held:
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            held.bind((host, port))
        except (OSError, TypeError) as error:
            if getattr(error, "errno", None) in (errno.EADDRINUSE, errno.EACCES):
                raise InputError(f"Port {port} of {host} is in use or reserved. Choose another with --port.") from None
            raise InputError(f'"{host}" is no address of this machine. Give --host one such as 127.0.0.1.') from None
        yield held


@dataclass
class Server:
    """Call it to serve until `stop`."""

    app: ASGIApp
    held: socket.socket
    stop: threading.Event

    @property
    def url(self) -> str:
        host, port = self.held.getsockname()[:2]
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"

    def __call__(self) -> None:
        gc.freeze()  # or a large map would set off a pass over all that the libraries hold
        config = uvicorn.Config(
            self.app,
            lifespan="on",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_GRACE_S,
        )
        server = uvicorn.Server(config)

        def end_with_the_rest() -> None:
            self.stop.wait()
            server.should_exit = True

        threading.Thread(target=end_with_the_rest, daemon=True).start()
        self.held.listen()
        log.info("Serving on %s", self.url)
        server.run([self.held])
