"""The columns that every table of posts has, labelled or not."""

import re

from tocsin.errors import RowError
from tocsin.tables.columns import Column
from tocsin.tables.rows import Row
from tocsin.tables.values import as_text

MAX_POST_CHARS = 100_000

TEXT = Column("text", ("full_text", "text", "tweet_text", "content", "message", "tweet", "body", "post"), required=True)
TIME = Column(
    "time", ("created_at", "publish_date", "published_at", "posted_at", "tweet_time", "timestamp", "datetime", "date")
)
DATE = Column("date")
AUTHOR = Column("author", ("author_id", "user_id", "screen_name", "username", "user", "handle", "account"))
LANG = Column("lang", ("language", "tweet_language"))

_CLOCK = re.compile(r"\d\d?:\d\d")


def written_time(row: Row) -> object:
    """Some tables give the day and the time of day a column each."""
    time, day = row.values.get("time"), row.values.get("date")
    return f"{day} {time}" if day and _CLOCK.match(str(time).strip()) else time


def post_text(value: object) -> str:
    if len(text := as_text(value, "text")) > MAX_POST_CHARS:
        raise RowError("too long", f"a post may have {MAX_POST_CHARS:,} characters")
    return text
