"""A real HTTP receiver and a real mail server, on loopback."""

import email
import email.policy
import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from aiosmtpd.controller import Controller
from standardwebhooks import Webhook

from tests.support import free_port


class Request(NamedTuple):
    path: str
    headers: dict
    body: bytes
    time: float

    @property
    def id(self):
        return self.headers["webhook-id"]

    @property
    def json(self):
        return json.loads(self.body)

    def verified(self, secret):
        Webhook(secret).verify(self.body, self.headers, json_parse=False)
        return self


class Receiver(ThreadingHTTPServer):
    """Answers with `status` and `headers`, or hangs up if that is None. On /hang, /drip and /flood it never ends."""

    request_queue_size = 1024

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server_port}"
        self.requests, self.status, self.headers = [], 200, {}
        self.released = threading.Event()

    def on(self, path):
        return [request for request in self.requests if request.path == path]

    def types(self, path="/"):
        return [request.json["type"] for request in self.on(path)]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.released.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers["content-length"]))
        status = server.status
        server.requests.append(Request(self.path, {k.lower(): v for k, v in self.headers.items()}, body, time.time()))
        if status is None:
            return
        with suppress(OSError):
            if self.path == "/hang":
                server.released.wait()
            while self.path == "/drip" and not server.released.wait(0.02):
                self.wfile.write(b"H")
            self.send_response(status)
            for name, value in server.headers.items():
                self.send_header(name, value)
            self.end_headers()
            while self.path == "/flood":
                self.wfile.write(bytes(65536))

    def log_message(self, *args):
        pass


class MailServer:
    def __init__(self):
        self.mails, self.answer = [], "250 OK"
        self._controller = Controller(self, "127.0.0.1", free_port(), server_hostname="localhost", ready_timeout=60)
        self.url = f"mailto://127.0.0.1:{self._controller.port}?from=tocsin@example.org"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        if self.answer.startswith("2"):
            mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
            mail.recipients, mail.time = envelope.rcpt_tos, time.time()
            self.mails.append(mail)
        return self.answer

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *error):
        self._controller.stop()
