"""Mastodon's public timeline. The cursor is the server's own id of the newest status."""

import logging
import re
import time
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any

import httpx
from msgspec import structs

from tocsin.errors import InputError
from tocsin.streams.collectors.failures import DroppedError, refusal
from tocsin.streams.collectors.live import LiveCollector, Session, Waits, decoded
from tocsin.streams.collectors.settings import Server, load_source_settings, required_token, server_at
from tocsin.streams.collectors.web import web_client
from tocsin.streams.items import BadPayload, Entry, Item, Removal
from tocsin.streams.platforms import Reading, mastodon, parse_as
from tocsin.streams.platforms.reading import label
from tocsin.tables.lines import MAX_LINE_CHARS

_REMEMBERED_STATUSES = 100_000
_PAGE = 40
# A token has 300 requests in five minutes.
_MOST_PAGES = 200

log = logging.getLogger(__name__)


def _events(chunks: Iterable[bytes]) -> Iterator[tuple[str, bytes]]:
    """Server-sent events as name and data; a comment has the name ":". Unicode's other line breaks are text."""
    name, data, rest = "", list[bytes](), b""
    for chunk in chunks:
        *lines, rest = (rest + chunk).split(b"\n")
        if len(rest) + sum(map(len, data)) > MAX_LINE_CHARS:
            raise DroppedError("the server sent an event with no end")
        for line in lines:
            field, colon, value = line.removesuffix(b"\r").partition(b":")
            if field == b"event":
                name = value.strip().decode(errors="replace")
            elif field == b"data":
                data.append(value.strip())
            elif colon and not field:
                yield ":", b""
            elif not field and data:
                yield name, b"\n".join(data)
                name, data = "", []


def _newest(cursor: str | None, status: object) -> str | None:
    ids = [cursor, label(str(status.get("id") or "")) if isinstance(status, dict) else None]
    return max(filter(None, ids), key=lambda written: (len(written), written), default=None)


class MastodonCollector(LiveCollector):
    source = mastodon.SOURCE
    remedy = (
        "Check TOCSIN_MASTODON_URL, and that TOCSIN_MASTODON_TOKEN is a user's token there with read:statuses. "
        "If the stream is on another host, set TOCSIN_MASTODON_STREAMING_URL."
    )

    def __init__(self, url: str | None = None, waits: Waits | None = None) -> None:
        settings = load_source_settings()
        if not (url := url or settings.mastodon_url):
            raise InputError("Set TOCSIN_MASTODON_URL to the server where you have an account, as in https://host.")
        super().__init__(server_at(url, "TOCSIN_MASTODON_URL"), waits)
        where = "Make one with read:statuses under Preferences, Development."
        self._token = required_token(settings.mastodon_token, "TOCSIN_MASTODON_TOKEN", where)
        streaming_url = settings.mastodon_streaming_url
        self._streaming = self._streaming_at(streaming_url) if streaming_url else None
        self._uris: OrderedDict[str, str | None] = OrderedDict()
        self._reading = Reading()

    def listen(self, session: Session) -> None:
        with web_client(self.server, self.waits.silence_s) as client:
            streaming = self._streaming or self._find_streaming(client)
            # The stream is opened first, so that nothing falls between the timeline and it.
            with self._get(client, f"{streaming.url}/api/v1/streaming/public") as response:
                if session.cursor:
                    self._catch_up(client, session)
                for name, data in _events(response.iter_bytes()):
                    if name == ":":
                        session.deliver()
                    elif name == "delete":
                        session.deliver([self._removal(data.decode(errors="replace").strip('"'))])
                    elif name in ("update", "status.update"):
                        status = decoded(data)
                        session.deliver(
                            self._parse(status), _newest(session.cursor, status) if name == "update" else None
                        )

    @contextmanager
    def _get(self, client: httpx.Client, url: str, **query: str | int) -> Iterator[httpx.Response]:
        with client.stream("GET", url, params=query, headers={"Authorization": f"Bearer {self._token}"}) as response:
            if response.status_code != 200:
                reset_s = 0.0
                if response.status_code == 429:
                    with suppress(KeyError, ValueError):
                        reset_s = (
                            datetime.fromisoformat(response.headers["x-ratelimit-reset"]).timestamp() - time.time()
                        )
                raise refusal(response.status_code, response.headers, reset_s)
            yield response

    def _ask(self, client: httpx.Client, path: str, **query: str | int) -> Any:
        """The answer, or None if this server does not offer it."""
        try:
            with self._get(client, self.server.url + path, **query) as response, suppress(ValueError):
                response.read()
                return response.json()
        except DroppedError as error:
            if error.status == 429 or (error.status or 500) >= 500:
                raise
        return None

    def _streaming_at(self, url: str) -> Server:
        return server_at(re.sub("^ws", "http", url), "TOCSIN_MASTODON_STREAMING_URL")

    def _find_streaming(self, client: httpx.Client) -> Server:
        try:
            named = self._streaming_at(self._ask(client, "/api/v2/instance")["configuration"]["urls"]["streaming"])
        except (LookupError, TypeError):
            return self.server
        if not f".{named.host}".endswith(f".{self.server.host}"):
            raise InputError(
                f"{self.server.host} streams from {named.host}, which would get your token. "
                f"If you trust that host, set TOCSIN_MASTODON_STREAMING_URL={named.url}."
            )
        return named

    def _catch_up(self, client: httpx.Client, session: Session) -> None:
        for _ in range(_MOST_PAGES):
            page = self._ask(client, "/api/v1/timelines/public", min_id=session.cursor or "", limit=_PAGE)
            if not isinstance(page, list):
                self.report_gap(None, None, "the server does not give its public timeline")
                return
            newest = session.cursor
            for status in page:
                newest = _newest(newest, status)
            if newest == session.cursor:
                log.warning("%s: caught up. Deletions sent in the meantime cannot be recovered.", self.name)
                return
            session.deliver([result for status in reversed(page) for result in self._parse(status)], newest)
        self.report_gap(
            None, None, f"more than {_MOST_PAGES * _PAGE:,} statuses were missed, and the later are left out"
        )

    def _parse(self, status: Any) -> Iterator[Item | BadPayload]:
        for result in [status] if isinstance(status, BadPayload) else parse_as(mastodon.STATUS, status, self._reading):
            if isinstance(result, Entry) and (local_id := _newest(None, status)):
                self._uris[local_id] = result.id
                if len(self._uris) > _REMEMBERED_STATUSES:
                    self._uris.popitem(last=False)
                result = structs.replace(result, alias=self._by_local_id(local_id))
            yield result

    def _by_local_id(self, local_id: str) -> Removal:
        return Removal(source=self.source, channel=self.server.address, id=local_id)

    def _removal(self, local_id: str) -> Removal:
        uri = self._uris.get(local_id)
        return Removal(source=self.source, id=uri) if uri else self._by_local_id(local_id)
