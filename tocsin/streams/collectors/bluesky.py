"""Bluesky, from a Jetstream server. The cursor is a time in microseconds, which v1 and v2 both take."""

import logging
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode, urlsplit

from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from tocsin.streams.collectors.failures import DroppedError, network_failure, refusal
from tocsin.streams.collectors.live import LiveCollector, Session, Waits, decoded
from tocsin.streams.collectors.settings import load_source_settings, server_at
from tocsin.streams.items import BadPayload
from tocsin.streams.platforms import Payload, Reading, bluesky, parse_as
from tocsin.tables.lines import MAX_LINE_CHARS

_V2_METHOD = "network.bsky.jetstream.subscribeEvents"
_LOOKBACK_S = 36 * 3600
# Events are not quite in the order of their times. The store drops what comes twice.
_REWIND_US = 2_000_000
_TIME_CURSORS = range(10**15, 10**16)


def _time_us(event: Payload) -> str | None:
    micros = event.get("time_us")
    with suppress(LookupError, TypeError, ValueError, AttributeError):
        witnessed = datetime.fromisoformat(event["payload"].get("witnessedAt") or event["payload"]["time"])
        micros = (witnessed - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(microseconds=1)
    return str(micros) if type(micros) is int and micros in _TIME_CURSORS else None


class BlueskyCollector(LiveCollector):
    source = bluesky.SOURCE
    remedy = f"Check TOCSIN_BLUESKY_URL: it must end in /subscribe or /xrpc/{_V2_METHOD}."

    def __init__(self, url: str | None = None, waits: Waits | None = None) -> None:
        url = url or load_source_settings().bluesky_url
        super().__init__(server_at(url, "TOCSIN_BLUESKY_URL", ("wss", "ws"), token=False), waits)
        logging.getLogger("websockets.client").setLevel(logging.INFO)  # below that, it logs each post

    def _url(self, cursor: str | None) -> str:
        url = self.server.url if urlsplit(self.server.url).path else f"{self.server.url}/subscribe"
        # Asking for commits alone would hide the deletion of an account.
        query = {"collections" if url.endswith(_V2_METHOD) else "wantedCollections": bluesky.POSTS}
        if cursor:
            query["cursor"] = str(int(cursor) - _REWIND_US)
        return f"{url}?{urlencode(query)}"

    def listen(self, session: Session) -> None:
        try:
            with connect(
                self._url(session.cursor),
                proxy=None if self.server.is_loopback else True,
                open_timeout=self.waits.silence_s,
                close_timeout=1,
                ping_interval=None,  # a server that has stalled may still answer pings
                max_size=MAX_LINE_CHARS,
            ) as socket:
                if session.cursor and (since_s := int(session.cursor) / 1e6) < (oldest_s := time.time() - _LOOKBACK_S):
                    self.report_gap(since_s, oldest_s, "Jetstream keeps 36 hours")
                self._receive(socket, session)
        except InvalidStatus as error:
            raise refusal(error.response.status_code, error.response.headers) from None
        except (WebSocketException, OSError) as error:
            raise network_failure(error) from None

    def _receive(self, socket: ClientConnection, session: Session) -> None:
        reading = Reading()
        while True:
            event = decoded(socket.recv(self.waits.silence_s, decode=False))
            if isinstance(event, BadPayload):
                session.deliver([event])
            elif event.get("$type") == "error":
                raise DroppedError(f"the server sent the error {str(event.get('error'))[:40]}")
            else:
                if isinstance(info := event.get("payload"), dict) and info.get("name") == "OutdatedCursor":
                    self.report_gap(None, None, "the server no longer has the events at the cursor")
                session.deliver(parse_as(bluesky.EVENT, event, reading), _time_us(event))
