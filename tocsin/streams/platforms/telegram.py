"""Telegram Desktop exports and Bot API updates. A message has the same identity in both."""

from collections.abc import Mapping

from msgspec import UNSET, Struct, UnsetType, field

from tocsin.errors import InputError
from tocsin.records import Clues
from tocsin.streams.items import Item, Skip
from tocsin.streams.platforms.reading import NOT_A_POST, NOT_PUBLIC, Format, Payload, Reading, shaped

SOURCE = "telegram"
MESSAGES = "messages"
UPDATE_KINDS = ("channel_post", "edited_channel_post", "message", "edited_message")

_BROADCAST = ("public_channel", "private_channel", "public_supergroup")
_PRIVATE = {"private_supergroup", "private_group", "personal_chat", "bot_chat", "saved_messages", "replies"}
_BOT_API_OFFSET = 10**12


class _Piece(Struct):
    text: str = ""


class _Exported(Struct):
    id: int
    type: str
    date: str | None = None
    date_unixtime: str | int | None = None
    from_id: str | int | None = None
    text: str | list[str | _Piece] = ""
    forwarded_from: str | UnsetType | None = UNSET
    """Null if the original's account is deleted."""


class _Export(Struct):
    id: int
    messages: tuple[_Exported]
    name: str | None = None


class _Peer(Struct):
    id: int
    type: str = "private"
    title: str | None = None
    username: str | None = None


class _Message(Struct):
    message_id: int
    chat: _Peer
    date: int
    text: str | None = None
    caption: str | None = None
    sender_chat: _Peer | None = None
    user: _Peer | None = field(default=None, name="from")
    forward_origin: Payload | None = None
    forward_date: int | None = None


def channel_name(written: str | int) -> str:
    """An id as exports have it, whichever way it was written, or a name in lower case."""
    text = str(written).strip()
    if text.startswith("-100") and text[1:].isdecimal():
        return str(-int(text) - _BOT_API_OFFSET)
    return text.casefold()


def _home(homes: Mapping[str, str], *names: str | None) -> Clues:
    return Clues(home=next((homes[key] for name in names if name and (key := channel_name(name)) in homes), None))


def _is_export(record: Payload) -> bool:
    if MESSAGES in record:
        kind = str(record.get("type"))
        return isinstance(record[MESSAGES], list) and (kind in _BROADCAST or kind in _PRIVATE)
    return "about" in record and isinstance(record.get("chats"), dict)


def _split_export(export: Payload) -> list[Payload]:
    if not isinstance(export.get(MESSAGES), list):
        raise InputError("this is a whole Telegram account, with its private chats. Export one channel at a time.")
    return [export | {MESSAGES: [message]} for message in export[MESSAGES]]


def _parse_exported(part: Payload, reading: Reading) -> Item:
    if shaped(part, Payload).get("type") not in _BROADCAST:
        return NOT_PUBLIC
    export = shaped(part, _Export)
    [message], channel = export.messages, channel_name(export.id)
    if message.type != "message":
        return Skip("service message")
    text = message.text
    return reading.entry(
        SOURCE,
        message.id,
        channel=channel,
        time=message.date_unixtime or message.date,
        author=message.from_id if part["type"] == "public_supergroup" else f"channel{channel}",
        text=text if isinstance(text, str) else "".join(p if isinstance(p, str) else p.text for p in text),
        clues=_home(reading.homes, channel, export.name),
        repost=message.forwarded_from is not UNSET,
    )


def _is_update(record: Payload) -> bool:
    if "update_id" not in record or len(record) != 2:
        return False
    return any(isinstance(value, dict) for value in record.values())


def _parse_update(update: Payload, reading: Reading) -> Item:
    body = next((body for kind in UPDATE_KINDS if (body := shaped(update, Payload).get(kind))), None)
    if body is None:
        return NOT_A_POST
    message = shaped(body, _Message)
    chat, channel = message.chat, channel_name(message.chat.id)
    if chat.type == "channel":
        author = f"channel{channel}"
    elif chat.type != "supergroup" or not chat.username:
        return NOT_PUBLIC
    elif message.user and not message.sender_chat:
        author = f"user{message.user.id}"
    else:
        author = f"channel{channel_name((message.sender_chat or chat).id)}"
    return reading.entry(
        SOURCE,
        message.message_id,
        channel=channel,
        time=message.date,
        author=author,
        text=message.text or message.caption or "",
        clues=_home(reading.homes, channel, chat.username and f"@{chat.username}", chat.title),
        repost=bool(message.forward_origin or message.forward_date),
    )


EXPORT = Format(_is_export, _parse_exported, _split_export)
UPDATE = Format(_is_update, _parse_update)
