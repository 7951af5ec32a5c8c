"""One signed POST, as Standard Webhooks describes it."""

import base64
import re
import secrets
import socket
import ssl
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from typing import Any

import httpx
import standardwebhooks

from tocsin.alerts.delivery import guard
from tocsin.alerts.delivery.outcome import Outcome, too_slow
from tocsin.backoff import asked_s
from tocsin.errors import InputError
from tocsin.settings import is_loopback

_CONNECT_S = 5
_OBJECTIONS = (400, 413, 415, 422)
_TLS_LOCK = threading.Lock()


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


def check_secret(secret: str) -> None:
    if not re.fullmatch(r"whsec_(?:[A-Za-z0-9+/]{4}){8,21}(?:[A-Za-z0-9+/]{2}(?:==)?|[A-Za-z0-9+/]{3}=?)?", secret):
        raise InputError("A signing secret is whsec_ and 24 to 64 bytes in base64. Give none to have one made.")


def parse(url: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, UnicodeError):
        parsed = httpx.URL(url)
        host = parsed.raw_host.decode().encode("idna")
        sound = re.fullmatch(rb"[\w.:-]+", host) and parsed.host and (parsed.port is None or 0 < parsed.port < 65536)
        if sound and parsed.scheme in ("http", "https") and not re.search(r"\s", url):
            return parsed
    raise InputError("A webhook's URL must look like https://host/path. Correct it.")


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


class _Watch:
    """Cuts a request off at its deadline. httpx times only each read, which a receiver that drips bytes never trips."""

    def __init__(self, timeout_s: float) -> None:
        self.deadline = time.monotonic() + timeout_s
        self.sent = False
        self._socket: socket.socket | None = None
        self.timer = threading.Timer(timeout_s, self._cut)
        self.timer.daemon = True

    @property
    def left_s(self) -> float:
        return self.deadline - time.monotonic()

    def _cut(self) -> None:
        if self._socket:
            with suppress(OSError):
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)

    def trace(self, event: str, info: dict[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = info["return_value"].get_extra_info("socket")
            if self.left_s <= 0:
                self._cut()
        elif event.endswith("send_request_body.started") and info["request"].method == b"POST":
            self.sent = True


def _judge(answer: httpx.Response) -> Outcome:
    status = answer.status_code
    if answer.is_success:
        return Outcome()
    hint = ", a redirect, which is not followed" if 300 <= status < 400 else ""
    return Outcome(f"HTTP {status}{hint}", status == 504, status in _OBJECTIONS, status == 410, asked_s(answer.headers))


def _explain(error: BaseException | None) -> str:
    while error:
        if isinstance(error, socket.gaierror):
            return "the host's name was not found"
        if isinstance(error, ssl.SSLError):
            return "its certificate is not trusted" if isinstance(error, ssl.SSLCertVerificationError) else "TLS failed"
        if isinstance(error, ConnectionRefusedError):
            return "connection refused"
        error = error.__cause__ or error.__context__
    return "the connection failed"


def _request(url: httpx.URL, host: str, headers: dict[str, str], body: bytes, watch: _Watch, proxy: bool) -> Outcome:
    left_s = max(watch.left_s, 0.001)
    timeout = httpx.Timeout(left_s, connect=min(left_s, _CONNECT_S))
    # Through a proxy the name must stay out of it, or httpx would ask the proxy's own certificate for that name.
    extensions: dict[str, object] = {"trace": watch.trace} | ({} if proxy else {"sni_hostname": url.raw_host.decode()})
    with _TLS_LOCK:  # or at the first alert, each subscription's thread would load all the certificates
        tls = _tls()
    with (
        httpx.Client(verify=tls, trust_env=proxy, timeout=timeout, follow_redirects=False) as client,
        client.stream("POST", url.copy_with(host=host), content=body, headers=headers, extensions=extensions) as answer,
    ):
        return _judge(answer)  # its body is never read


def post(
    url: str,
    secret: str,
    message_id: str,
    body: bytes,
    *,
    media_type: str,
    timeout_s: float,
    allowed: Sequence[guard.Network] | None,
) -> Outcome:
    """With `allowed`, only to public addresses and those networks, and through no proxy, which would resolve anew."""
    target, now, watch = parse(url), datetime.now(UTC), _Watch(timeout_s)
    name = target.raw_host.decode()
    headers = {
        "host": target.netloc.decode(),
        "user-agent": "Tocsin",
        "content-type": media_type,
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": standardwebhooks.Webhook(secret).sign(message_id, now, body.decode()),
    }
    watch.timer.start()
    try:
        *first, last = [name] if allowed is None else guard.checked_addresses(name, allowed)
        for host in first:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return _request(target, host, headers, body, watch, proxy=False)
        return _request(target, last, headers, body, watch, proxy=allowed is None and not is_loopback(name))
    except (httpx.HTTPError, OSError) as error:
        return too_slow(timeout_s, watch.sent) if watch.left_s <= 0 else Outcome(_explain(error), watch.sent)
    finally:
        watch.timer.cancel()
