"""Telegram, from the Bot API. The cursor is the next update's id and the time of the last answer."""

import hashlib
import logging
import re
import time

import httpx
import msgspec

from tocsin.backoff import doubling
from tocsin.errors import InputError, RowError
from tocsin.streams.collectors.failures import DroppedError, refusal
from tocsin.streams.collectors.live import LiveCollector, Session, Waits, decoded
from tocsin.streams.collectors.settings import load_source_settings, required_token, server_at
from tocsin.streams.collectors.web import web_client
from tocsin.streams.platforms import Payload, Reading, parse_as, telegram
from tocsin.streams.platforms.homes import load_homes
from tocsin.streams.platforms.reading import shaped

_KEPT_S = 24 * 3600
_TOKEN_IN_URL = re.compile(r"/bot[^/\s]+/")


class _Parameters(msgspec.Struct):
    retry_after: float = 0


class _Answer(msgspec.Struct):
    ok: bool
    result: list[Payload] = []
    description: str = ""
    parameters: _Parameters = msgspec.field(default_factory=_Parameters)


def _hide_token(record: logging.LogRecord) -> bool:
    record.msg, record.args = _TOKEN_IN_URL.sub("/bot.../", record.getMessage()), ()
    return True


class TelegramCollector(LiveCollector):
    source = telegram.SOURCE
    remedy = "Check TOCSIN_TELEGRAM_TOKEN against the token that @BotFather gave, and TOCSIN_TELEGRAM_URL."

    def __init__(self, url: str | None = None, waits: Waits | None = None) -> None:
        settings = load_source_settings()
        super().__init__(server_at(url or settings.telegram_url, "TOCSIN_TELEGRAM_URL"), waits)
        self._token = required_token(settings.telegram_token, "TOCSIN_TELEGRAM_TOKEN", "@BotFather gives one.")
        self._reading = Reading(homes=load_homes())
        # Update ids belong to a bot, whose id starts its token and outlives it.
        self.name += f":{hashlib.sha256(self._token.partition(':')[0].encode()).hexdigest()[:8]}"
        logging.getLogger("httpx").addFilter(_hide_token)  # it logs each URL

    def pause_s(self, status: int | None, failures: int) -> float:
        return doubling(1, 60, failures)  # a 429 says itself how long to wait

    def listen(self, session: Session) -> None:
        with web_client(self.server, self.waits.silence_s) as client:
            while True:
                session.inbox.await_durable()  # the next offset makes Telegram forget what lies before it
                offset, answered_s = map(int, (session.cursor or f"0@{time.time():.0f}").split("@"))
                stale = answered_s < (oldest_s := time.time() - _KEPT_S)
                updates = self._poll(client, 0 if stale else offset)
                if stale:
                    self.report_gap(answered_s, oldest_s, "Telegram keeps updates for 24 hours")
                # With nothing to confirm there is no offset: after a quiet week, ids start again anywhere.
                offset = max((u["update_id"] + 1 for u in updates if type(u.get("update_id")) is int), default=0)
                results = [got for update in updates for got in parse_as(telegram.UPDATE, update, self._reading)]
                session.deliver(results, f"{offset}@{time.time():.0f}")

    def _poll(self, client: httpx.Client, offset: int) -> list[Payload]:
        request = {"timeout": int(self.waits.silence_s * 2 / 3), "allowed_updates": telegram.UPDATE_KINDS}
        url = f"{self.server.url}/bot{self._token}/getUpdates"
        response = client.post(url, json=request | ({"offset": offset} if offset else {}))
        try:
            answer = shaped(decoded(response.content), _Answer)
        except RowError:
            answer = _Answer(ok=False)
        if response.status_code == 409:
            if "webhook" in answer.description.lower():
                raise InputError(
                    "This Telegram bot has a webhook. Call its deleteWebhook, or use a bot of Tocsin's own."
                )
            raise DroppedError("another program is reading this bot's updates, and what it takes is lost here", 409)
        if response.status_code != 200:
            raise refusal(response.status_code, response.headers, answer.parameters.retry_after)
        if not answer.ok:
            raise DroppedError("the answer was not the Bot API's")
        return answer.result
