"""One parser for each platform, shared by files and live streams."""

import json
from collections.abc import Iterator

from tocsin.errors import RowError
from tocsin.streams.items import BadPayload, Item
from tocsin.streams.platforms import bluesky, gnip, mastodon, telegram, x_v1, x_v2
from tocsin.streams.platforms.reading import Format, Payload, Reading

__all__ = ["Format", "Payload", "Reading", "is_payload", "parse", "parse_as"]

_FORMATS = (
    bluesky.EVENT,
    x_v2.RESPONSE,
    x_v2.FLATTENED,
    x_v1.TWEET,
    x_v1.MESSAGE,
    gnip.ACTIVITY,
    mastodon.STATUS,
    telegram.EXPORT,
    telegram.UPDATE,
)
# Saved answers of X's v1.1 search, of GNIP's, and of Telegram's getUpdates.
_PAGE_KEYS = ("statuses", "results", "result")


def _format(record: object) -> Format | None:
    if isinstance(record, dict):
        for form in _FORMATS:
            if form.recognises(record):
                return form
    return None


def _page(record: Payload) -> tuple[Format, list[object]] | None:
    if form := _format(record):
        return form, [record]
    for key in _PAGE_KEYS:
        if isinstance(listed := record.get(key), list) and listed and (form := _format(listed[0])):
            return form, listed
    return None


def is_payload(record: Payload) -> bool:
    return _page(record) is not None


def _bad(error: RowError, part: object) -> BadPayload:
    return BadPayload(error.reason, error.detail, json.dumps(part, default=str))


def parse_as(form: Format, payload: object, reading: Reading) -> Iterator[Item | BadPayload]:
    """One result for each post or event, so that a bad post costs a page nothing else."""
    try:
        parts = form.split(payload) if isinstance(payload, dict) else [payload]
    except RowError as error:
        yield _bad(error, payload)
        return
    for part in parts:
        try:
            yield form.parse(part, reading)
        except RowError as error:
            yield _bad(error, part)


def parse(record: Payload, reading: Reading) -> Iterator[Item | BadPayload]:
    """Like `parse_as`, for a record of any platform."""
    if (page := _page(record)) is None:
        yield _bad(RowError("unknown format"), record)
        return
    for payload in page[1]:
        yield from parse_as(page[0], payload, reading)
