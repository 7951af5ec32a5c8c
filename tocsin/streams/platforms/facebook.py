"""Facebook posts as CrowdTangle exported them: a table with column names of its own."""

import re
from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from tocsin.streams import plain
from tocsin.streams.items import Entry
from tocsin.streams.platforms.reading import joined
from tocsin.tables import Column, Row
from tocsin.tables.posts import post_text
from tocsin.tables.times import TimeReader
from tocsin.tables.values import as_text

SOURCE = "facebook"
URL = "url"

_OWN_NAMES = {"time": ("post_created", "created"), "author": ("page_name", "group_name"), "links": ("link",)}
_CAPTIONS = ("image_text", "link_text", "description")
_ADDRESS = re.compile(r"https?://(?:\w+\.)?facebook\.com/(\S+)")
_POST = re.compile(r"(?:groups/)?([\w.-]+)/(?:posts|permalink|videos)/(\w+)/?(?:\?.*)?")


def columns_for(usual: Sequence[Column], names: set[str]) -> list[Column] | None:
    if "facebookid" not in names and not (names & {"pagename", "groupname"} and names & {"postcreated", "created"}):
        return None
    renamed = (replace(column, synonyms=(*_OWN_NAMES.get(column.name, ()), *column.synonyms)) for column in usual)
    return [*renamed, Column(URL), *map(Column, _CAPTIONS)]


def parse_row(row: Row, times: TimeReader | None) -> Entry:
    """A row whose address is not Facebook's stays a plain row."""
    entry = plain.parse_row(row, times)
    if not (address := _ADDRESS.fullmatch(as_text(row.values[URL], URL))):
        return entry
    # The address names the page exactly, where a spreadsheet will have rounded the Facebook Id column.
    author, post_id = post.groups() if (post := _POST.fullmatch(address[1])) else (entry.author, address[1])
    text = entry.text or post_text(joined(as_text(row.values.get(name), name) for name in _CAPTIONS))
    # CrowdTangle writes a shortened link and its target with :=: between them.
    return structs.replace(entry, source=SOURCE, id=post_id, author=author, text=text.replace(":=:", " "))
