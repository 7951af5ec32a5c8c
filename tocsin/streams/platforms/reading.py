"""What every parser shares."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeVar

import msgspec

from tocsin.errors import InputError, RowError
from tocsin.records import Clues
from tocsin.streams.items import Entry, Item, Skip
from tocsin.streams.links import MAX_LINKS
from tocsin.tables.posts import post_text
from tocsin.tables.times import TimeReader
from tocsin.tables.values import MAX_FIELD_CHARS, as_text

Payload = dict[str, Any]
T = TypeVar("T")

NOT_A_POST = Skip("not a post")
NOT_PUBLIC = Skip("not public")
NOTICE = Skip("service notice")


def shaped(payload: object, shape: type[T]) -> T:
    try:
        return msgspec.convert(payload, shape)
    except msgspec.ValidationError as error:
        raise RowError("malformed post", as_text(str(error), "detail")) from None
    except (UnicodeError, RecursionError):
        raise RowError("malformed post", "a field name is broken or nested too deeply") from None


def label(value: str | int | None) -> str | None:
    """A short field, without the halved emoji that cannot be encoded."""
    return None if value is None else as_text(value, "label")[:MAX_FIELD_CHARS] or None


def joined(parts: Iterable[str | None], hashtags: Iterable[str] = ()) -> str:
    """A post's text and captions, then the hashtags that they do not already hold."""
    text = "\n".join(dict.fromkeys(filled for part in parts if part and (filled := part.strip())))
    extra = " ".join(f"#{tag}" for tag in hashtags if f"#{tag}".casefold() not in text.casefold())
    return f"{text}\n{extra}" if extra else text


@dataclass(frozen=True)
class Reading:
    """What a parser needs that a payload does not say."""

    times: TimeReader | None = field(default_factory=TimeReader)
    """None if times are neither needed nor read."""
    homes: Mapping[str, str] = field(default_factory=dict)
    """The place configured for a Telegram channel."""

    def entry(
        self,
        source: str,
        post_id: str | int,
        *,
        channel: str | None = None,
        time: object,
        author: str | int | None,
        text: str,
        clues: Clues,
        repost: bool = False,
        links: Iterable[str | None] = (),
    ) -> Entry:
        if not (known_id := label(post_id)):
            raise RowError("malformed post", "its id is empty")
        try:
            time_ms = self.times.milliseconds(time) if self.times else 0
        except InputError:  # a poster's client wrote it, so no option would settle it
            raise RowError("unreadable time", "the day and month could be either way round") from None
        return Entry(
            source=source,
            channel=label(channel),
            id=known_id,
            time_ms=time_ms,
            author=label(author),
            text=post_text(text),
            clues=clues,
            repost=repost,
            links=tuple(islice(filter(None, map(label, links)), MAX_LINKS)),
        )


@dataclass(frozen=True)
class Format:
    """One of a platform's JSON forms."""

    recognises: Callable[[Payload], bool]
    """By more than the names of flat fields, which a plain table could share."""
    parse: Callable[[Any, Reading], Item]
    """Takes one of the parts that `split` gives, and raises `RowError`."""
    split: Callable[[Payload], Iterable[object]] = lambda payload: (payload,)
