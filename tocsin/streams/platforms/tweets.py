"""What X's three formats share, so that a tweet is the same post in each."""

import re
from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct

from tocsin.entities import unescaped
from tocsin.records import Clues, PlaceTag
from tocsin.streams.items import Entry
from tocsin.streams.platforms.reading import Reading, label

SOURCE = "x"

Latitude = Annotated[float, Meta(ge=-90, le=90)]
Longitude = Annotated[float, Meta(ge=-180, le=180)]
Id = Annotated[str, Meta(pattern=r"^[0-9]{1,20}\Z")] | int

_RETWEET = re.compile(r"RT @\w+: ")
_WITHHELD = re.compile(r"(RT @\w+: )?(@\w+['’]s account|This (Tweet|Post) from @\w+) (has been|is) withheld\b")
_ON_X = re.compile(r"https?://(\w+\.)?(twitter|x)\.com/")
_SNOWFLAKE_EPOCH_MS = 1_288_834_974_657
_FIRST_SNOWFLAKE = 30_000_000_000


class Point(Struct):
    coordinates: tuple[Longitude, Latitude]


class Outline(Struct):
    coordinates: list[list[tuple[Longitude, Latitude]]] | None = None


class _Link(Struct):
    expanded_url: str | None = None


class Entities(Struct):
    urls: list[_Link] | None = None

    def links(self) -> list[str]:
        """Not those to X itself, which stand for a quoted tweet or the tweet's own pictures."""
        return [url for link in self.urls or () if (url := link.expanded_url) and not _ON_X.match(url)]


class EditHistory(Struct):
    initial_tweet_id: Id | None = None


def box_around(outline: Outline | None) -> tuple[float, float, float, float] | None:
    if not outline or not outline.coordinates or not outline.coordinates[0]:
        return None
    lons, lats = zip(*outline.coordinates[0], strict=True)
    return min(lons), min(lats), max(lons), max(lats)


def place_tag(
    name: str | None, country: str | None, kind: str | None, box: tuple[float, float, float, float] | None
) -> PlaceTag:
    # A small country's box would pass for a city's.
    return PlaceTag(label(name), label(country), None if kind == "country" else box)


def profile(written: str | None, resolved: str | None, town: str | None, country: str | None) -> str | None:
    """Profile geo gives a province's centre as a point and its name as a town's, so only a town's name is taken."""
    return (resolved or town) if town else written or country


def retweeted(text: str, original: str | None) -> str:
    """A retweet's own text is cut off."""
    prefix = _RETWEET.match(text)
    return (prefix[0] if prefix else "") + original if original else text


def tweet(
    reading: Reading,
    versions: Sequence[str | int | None],
    *,
    time: str | None,
    author: str | int | None,
    text: str,
    point: Sequence[float] | None,
    tag: PlaceTag | None,
    location: str | None,
    lang: str | None,
    repost: bool,
    entities: Entities | None,
) -> Entry:
    """`versions` are its ids from the oldest: an edit gets a new one, but stays the same post. `point` is lon, lat."""
    first = next((version for version in versions if version), "")
    minted = (int(first) >> 22) + _SNOWFLAKE_EPOCH_MS if int(first or 0) >= _FIRST_SNOWFLAKE else None
    lon, lat = point or (None, None)
    return reading.entry(
        SOURCE,
        first,
        # An edit has its own time, which may fall in the next week, where it would count again.
        time=(minted or time) if len({str(version) for version in versions if version}) > 1 else (time or minted),
        author=author,
        # In place of a withheld text X puts a notice, which names a country.
        text="" if _WITHHELD.match(text) else unescaped(text),
        clues=Clues(lat, lon, tag, label(location), lang=label(lang)),
        repost=repost,
        links=entities.links() if entities else (),
    )
