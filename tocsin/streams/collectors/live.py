"""What the network collectors share: a connection held in a thread of its own, and made again when it ends."""

import logging
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from tocsin.backoff import doubling
from tocsin.errors import InputError, RowError
from tocsin.streams.collectors.base import Chunk
from tocsin.streams.collectors.failures import DroppedError
from tocsin.streams.collectors.inbox import Closed, Inbox
from tocsin.streams.collectors.settings import Server
from tocsin.streams.items import BadPayload, Item
from tocsin.streams.platforms import Payload
from tocsin.tables.json_lines import decode_object

_CHECK_STOP_S = 0.1
_DRAIN_S = 1.0
_STEADY_S = 60
_PASSING_STATUSES = {408, 409, 420, 425, 429}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Waits:
    silence_s: float = 30
    """X sends a keep-alive every 20 s, Mastodon every 15 s, and Bluesky is never quiet for a second."""
    wait: Callable[[threading.Event, float], object] = threading.Event.wait


class Session:
    """One call of `read`, as its connections see it."""

    def __init__(self, cursor: str | None, inbox: Inbox) -> None:
        self.cursor = cursor
        """Of the last delivery. It runs ahead of the stored one by what is in the inbox."""
        self.delivered = False
        self.inbox = inbox

    def deliver(self, results: Iterable[Item | BadPayload] = (), cursor: str | None = None) -> None:
        """With no results, this is a keep-alive."""
        chunk = Chunk.of(results, cursor or self.cursor)
        self.inbox.put(chunk)
        self.cursor, self.delivered = chunk.cursor, True


def decoded(raw: str | bytes) -> Payload | BadPayload:
    text = raw if isinstance(raw, str) else raw.decode(errors="replace")
    try:
        return decode_object(text)
    except RowError as error:
        return BadPayload(error.reason, error.detail, text)


class LiveCollector(ABC):
    source: str
    remedy: str
    """What to check when the server refuses."""

    def __init__(self, server: Server, waits: Waits | None) -> None:
        self.name = f"{self.source}:{server.address}"
        self.server = server
        self.waits = waits or Waits()

    @abstractmethod
    def listen(self, session: Session) -> None:
        """Deliver from one connection until it ends. Raise `DroppedError` for what a retry may fix."""

    def pause_s(self, status: int | None, failures: int) -> float:
        return doubling(60, 900, failures) if status == 429 else doubling(1, 60, failures)

    def report_gap(self, since_s: float | None, until_s: float | None, why: str) -> None:
        start, end = (s and f"{datetime.fromtimestamp(s, UTC):%Y-%m-%dT%H:%M:%SZ}" for s in (since_s, until_s))
        span = f" from about {start} to {end}" if start else ""
        log.warning("%s: gap%s that cannot be recovered: %s.", self.name, span, why)

    def read(self, cursor: str | None, stop: threading.Event) -> Iterator[Chunk]:
        inbox = Inbox()
        # A daemon, because a blocked read cannot be interrupted. It ends at the next payload or timeout.
        threading.Thread(target=self._run, args=(Session(cursor, inbox),), name=self.name, daemon=True).start()
        try:
            while not stop.is_set():
                if chunk := inbox.take(_CHECK_STOP_S):
                    yield chunk
            inbox.close()
            deadline = time.monotonic() + _DRAIN_S
            while time.monotonic() < deadline and (chunk := inbox.take(0)):
                yield chunk
        finally:
            inbox.close()

    def _run(self, session: Session) -> None:
        try:
            self._stay_connected(session)
        except Closed:
            pass
        except Exception as error:  # noqa: BLE001 - `read` raises it
            session.inbox.fail(error)

    def _stay_connected(self, session: Session) -> None:
        failures = {None: 0, 429: 0, 500: 0}
        while not session.inbox.closed.is_set():
            started, cursor = time.monotonic(), session.cursor
            try:
                self.listen(session)
                dropped = DroppedError("the server closed the connection")
            except DroppedError as error:
                dropped = error
            if session.inbox.closed.is_set():
                return
            self._refuse_hopeless(dropped.status, session.delivered)
            if session.cursor != cursor or (not dropped.status and time.monotonic() - started > _STEADY_S):
                failures = dict.fromkeys(failures, 0)
            kind = dropped.status and (429 if dropped.status in (420, 429) else 500)
            pause_s = max(self.pause_s(kind, failures[kind]), dropped.retry_after_s)
            failures[kind] += 1
            log.warning("%s: %s. Connecting again in %.3g s.", self.name, dropped, pause_s)
            self.waits.wait(session.inbox.closed, pause_s)

    def _refuse_hopeless(self, status: int | None, worked_before: bool) -> None:
        """Where the same request has worked, any refusal but that of the token may be a proxy's passing fault."""
        if status and status < 500 and status not in _PASSING_STATUSES and (status == 401 or not worked_before):
            raise InputError(
                f"{self.server.address} refused the {self.source} collector (HTTP {status}). {self.remedy}"
            )
