"""Servers on loopback that speak the services' protocols. Each is a context manager."""

import json
import threading
from collections import defaultdict, deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.streams.platforms.payloads import as_v2, skeet

V2_PATH = "/xrpc/network.bsky.jetstream.subscribeEvents"
HOLD = object()
"""In a stream: stay connected and send nothing more."""
CUT = object()
"""In a stream: break the connection."""


class Request(NamedTuple):
    path: str
    query: dict
    headers: dict
    body: dict | None = None


class Reply(NamedTuple):
    body: object = None
    status: int = 200
    headers: dict | None = None


def _encoded(part):
    return part if isinstance(part, bytes) else (part if isinstance(part, str) else json.dumps(part)).encode()


def _request(target, headers, body=None):
    parts = urlsplit(target)
    return Request(parts.path, dict(parse_qsl(parts.query)), headers, body)


class Jetstream:
    """Serves v1 at `url` and v2 at `url + V2_PATH`.

    A client with no cursor gets every event so far, unlike the real service, so a test may publish before it connects.
    """

    def __init__(self):
        self.requests = []
        self.refusals = deque()
        """A `Reply` for each of the next connections to refuse."""
        self._events = []
        self._generation = 0
        self._changed = threading.Condition()
        self._server = serve(
            self._stream, "127.0.0.1", 0, process_request=self._admit, ping_interval=None, close_timeout=0.1
        )
        self.url = f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *error):
        self.disconnect()
        self._server.shutdown()

    def publish(self, *events):
        """v1 events, as `skeet` makes them. A string goes out as it is, and only to clients with no cursor."""
        with self._changed:
            self._events += events
            self._changed.notify_all()

    def post(self, text, **fields):
        self.publish(skeet(text, **{"rkey": f"r{len(self._events)}"} | fields))

    def disconnect(self):
        with self._changed:
            self._generation += 1
            self._changed.notify_all()

    def _admit(self, connection, request):
        self.requests.append(asked := _request(request.path, request.headers))
        connection.generation = self._generation
        wanted = {"/subscribe": "wantedCollections", V2_PATH: "collections"}.get(asked.path)
        if self.refusals or wanted not in asked.query:
            reply = self.refusals.popleft() if self.refusals else Reply(status=400)
            response = connection.respond(reply.status, "")
            response.headers.update(reply.headers or {})
            return response
        return None

    def _stream(self, connection):
        asked = _request(connection.request.path, {})
        cursor, sent = int(asked.query.get("cursor", 0)), 0
        with suppress(ConnectionClosed):
            while True:
                with self._changed:
                    while sent == len(self._events) and connection.generation == self._generation:
                        self._changed.wait()
                    if connection.generation != self._generation:
                        return
                    event, sent = self._events[sent], sent + 1
                if isinstance(event, str):
                    if not cursor:
                        connection.send(event)
                elif event["time_us"] >= cursor:
                    connection.send(json.dumps(as_v2(event, sent) if asked.path == V2_PATH else event))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.owner.answer(_request(self.path, dict(self.headers), json.loads(body) if body else None))
        with suppress(OSError):
            self.send_response(reply.status)
            for name, value in {**(reply.headers or {}), "Transfer-Encoding": "chunked"}.items():
                self.send_header(name, value)
            self.end_headers()
            for part in reply.body if isinstance(reply.body, tuple) else [reply.body]:
                if part is HOLD:
                    self.server.owner.closing.wait()
                if part is HOLD or part is CUT:
                    break
                self.wfile.write(b"%x\r\n%s\r\n" % (len(data := _encoded(part)), data))
            else:
                self.wfile.write(b"0\r\n\r\n")
                return
        self.close_connection = True

    do_GET = do_POST  # noqa: N815


class Web:
    """Answers a path from `script` while that lasts, then from `usual`. A tuple as a body is streamed part by part."""

    def __init__(self):
        self.requests = []
        self.script = defaultdict(deque)
        self.usual = {}
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request):
        self.requests.append(request)
        if self.script[request.path]:
            return self.script[request.path].popleft()
        return self.usual.get(request.path, lambda request: Reply(status=404))(request)

    def asked(self, path):
        return [request for request in self.requests if request.path == path]
