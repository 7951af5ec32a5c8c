"""Posts from a plain table: a row with a time and a text."""

import re
from dataclasses import replace

from tocsin.errors import RowError
from tocsin.records import Clues
from tocsin.streams.items import TABLE, Entry
from tocsin.streams.links import LINK, MAX_LINKS
from tocsin.tables import Column, Row
from tocsin.tables.posts import AUTHOR, DATE, LANG, TEXT, TIME, post_text, written_time
from tocsin.tables.times import TimeReader
from tocsin.tables.values import MAX_FIELD_CHARS, as_identifier, as_optional, as_point, as_text

_COLUMNS = (
    TEXT,
    DATE,
    Column("id", ("id_str", "post_id", "tweet_id", "status_id", "message_id")),
    AUTHOR,
    Column("lat", ("latitude",)),
    Column("lon", ("longitude", "lng", "long")),
    Column("location", ("user_location", "profile_location", "author_location", "user_reported_location")),
    LANG,
    Column("repost", ("is_repost", "is_retweet", "retweet", "is_rt", "is_reblog", "is_forward", "is_forwarded")),
    Column(
        "repost_of",
        (
            *("repost_id", "retweet_id", "retweet_of", "retweet_tweetid", "retweeted_status_id", "retweeted_status"),
            *("referenced_tweets.retweeted.id", "forwarded_from", "fwd_from", "reblog"),
        ),
    ),
    Column("links", ("urls", "expanded_urls", "expanded_url")),
)
# A spreadsheet writes TRUE in its own language.
_YES = {"1", "1.0", "true", "t", "yes", "y", "wahr", "vrai", "verdadero", "истина", "retweet", "retweeted", "repost"}
_NO_POST = {None, "0", "0.0", "-1", "false", "False", "FALSE"}


def columns(timed: bool) -> list[Column]:
    return [replace(TIME, required=timed), *_COLUMNS]


def is_repost(row: Row) -> bool:
    """By a yes or no, or by the original or its id. No value makes a row bad, since a post counts without it."""
    if (original := row.values.get("repost_of")) and as_optional(str(original), "repost_of") not in _NO_POST:
        return True
    return str(row.values.get("repost")).strip().casefold() in _YES


def _links(value: object) -> tuple[str, ...]:
    """From one address or a list of them, however it was written out."""
    listed = re.sub(r"[,;|]\s*(?=http)|['\[\]]", " ", as_text(str(value)[:MAX_FIELD_CHARS], "links"))
    return tuple(LINK.findall(listed)[:MAX_LINKS])


def parse_row(row: Row, times: TimeReader | None) -> Entry:
    value = row.values.get
    if "text" not in row.values:
        raise RowError("no text field")
    text = post_text(value("text"))
    lat, lon = as_point(value("lat"), value("lon")) or (None, None)
    return Entry(
        source=TABLE,
        id=as_identifier(value("id"), "id"),
        time_ms=times.milliseconds(written_time(row)) if times else 0,
        author=as_identifier(value("author"), "author"),
        text=text,
        clues=Clues(
            lat, lon, profile=as_optional(value("location"), "location"), lang=as_optional(value("lang"), "lang")
        ),
        row=row.number,
        repost=is_repost(row),
        links=_links(value("links")) if value("links") else (),
    )
