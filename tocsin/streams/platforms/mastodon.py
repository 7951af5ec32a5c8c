"""Mastodon statuses."""

import re

from msgspec import Struct
from selectolax.lexbor import LexborHTMLParser

from tocsin.records import Clues
from tocsin.streams.items import Item
from tocsin.streams.platforms.reading import NOT_PUBLIC, Format, Payload, Reading, joined, label, shaped
from tocsin.tables.values import as_text

SOURCE = "mastodon"
_BREAK = re.compile(r"<br\b[^>]*>|</(?:p|li|blockquote|pre|h\d)>", re.IGNORECASE)


class _Account(Struct):
    """Its `id` and `acct` differ from server to server."""

    url: str | None = None
    uri: str | None = None
    acct: str | None = None


class _Attachment(Struct):
    description: str | None = None


class _Tag(Struct):
    name: str


class _Status(Struct):
    uri: str
    account: _Account
    created_at: str | None = None
    content: str | None = None
    spoiler_text: str | None = None
    visibility: str = "public"
    language: str | None = None
    media_attachments: list[_Attachment] = []
    tags: list[_Tag] = []
    reblog: "_Status | None" = None

    def whole(self) -> str:
        body = LexborHTMLParser(_BREAK.sub("\\g<0>\n", as_text(self.content, "content"))).text()
        captions = (attachment.description for attachment in self.media_attachments)
        return joined([self.spoiler_text, body, *captions], (tag.name for tag in self.tags))


def _is_status(record: Payload) -> bool:
    return (
        "uri" in record
        and "content" in record
        and isinstance(record.get("account"), dict)
        and "acct" in record["account"]
    )


def _parse(payload: Payload, reading: Reading) -> Item:
    status = shaped(payload, _Status)
    shown, account = status.reblog or status, status.account
    if not {status.visibility, shown.visibility} <= {"public", "unlisted"}:
        return NOT_PUBLIC
    return reading.entry(
        SOURCE,
        status.uri,
        time=status.created_at,
        author=account.url or account.uri or account.acct,
        text=shown.whole(),
        clues=Clues(lang=label(shown.language)),
        repost=status.reblog is not None,
    )


STATUS = Format(_is_status, _parse)
