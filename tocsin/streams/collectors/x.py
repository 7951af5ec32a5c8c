"""X's filtered stream. The cursor is the time when it was last heard, which dates a gap."""

import logging
import time
from typing import NoReturn

from tocsin.backoff import doubling
from tocsin.errors import InputError
from tocsin.streams.collectors.failures import DroppedError
from tocsin.streams.collectors.live import LiveCollector, Session, Waits, decoded
from tocsin.streams.collectors.settings import load_source_settings
from tocsin.streams.collectors.x_api import REMEDY, XApi
from tocsin.streams.items import BadPayload, Entry
from tocsin.streams.platforms import Reading, parse_as, tweets, x_v2

_FIELDS = {
    "expansions": "author_id,geo.place_id,referenced_tweets.id",
    "tweet_fields": "created_at,lang,geo,entities,note_tweet,referenced_tweets,edit_history_tweet_ids",
    "user_fields": "location",
    "place_fields": "geo,place_type,country_code,full_name",
}
_BACKFILL_MINUTES = 5
_NO_RULES = "X has no rules for this app, so it would send nothing. Add one with `tocsin x-rules add`."

log = logging.getLogger(__name__)


def _raise(error: Exception) -> NoReturn:
    raise error


class XCollector(LiveCollector):
    source = tweets.SOURCE
    remedy = REMEDY + " TOCSIN_X_BACKFILL needs Enterprise access."

    def __init__(self, url: str | None = None, waits: Waits | None = None) -> None:
        self._api = XApi(url, (waits or Waits()).silence_s)
        super().__init__(self._api.server, waits)
        self._backfill = load_source_settings().x_backfill
        self._reading = Reading()

    def pause_s(self, status: int | None, failures: int) -> float:
        if status is None:
            return min(0.25 * (failures + 1), 16)
        return doubling(60, 960, failures) if status == 429 else doubling(5, 320, failures)

    def listen(self, session: Session) -> None:
        if not self._api.has_rules():
            raise InputError(_NO_RULES)
        backfill = {"backfill_minutes": _BACKFILL_MINUTES} if self._backfill and session.cursor else {}
        connected = False

        def on_connect() -> None:
            nonlocal connected
            if connected:
                raise DroppedError("the server closed the connection")
            connected = True
            resent_from_s = time.time() - (60 * _BACKFILL_MINUTES if backfill else 0)
            if session.cursor and int(session.cursor) < resent_from_s:
                why = "X resends five minutes at most" if backfill else "X resends nothing without TOCSIN_X_BACKFILL"
                self.report_gap(int(session.cursor), resent_from_s, why)

        with self._api.client() as client:
            # tweepy would reconnect by itself, but it cannot be woken from its waits and ignores Retry-After.
            client.on_connect = on_connect
            client.on_closed = lambda response: client.disconnect()
            client.on_connection_error = lambda: _raise(DroppedError("the connection broke or fell silent"))
            client.on_exception = _raise
            client.on_keep_alive = lambda: session.deliver((), str(int(time.time())))
            client.on_data = lambda line: self._on_data(line, session)
            client.filter(**_FIELDS, **backfill)

    def _on_data(self, line: bytes, session: Session) -> None:
        payload = decoded(line)
        if isinstance(payload, BadPayload):
            session.deliver([payload])
            return
        results = list(parse_as(x_v2.RESPONSE, payload, self._reading))
        if not payload.get("data"):
            errors = payload.get("errors")
            first = errors[0] if isinstance(errors, list) and errors and isinstance(errors[0], dict) else payload
            log.warning("%s: the server sent the error %.60s.", self.name, first.get("title"))
        # A line may have waited in a socket's buffer, so its post dates it better than the clock does.
        posted = [item.time_ms // 1000 for item in results if isinstance(item, Entry)]
        session.deliver(results, str(min(*posted, int(time.time()))) if posted else None)
