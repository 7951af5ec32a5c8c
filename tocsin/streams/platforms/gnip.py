"""GNIP's Activity Streams form of a tweet."""

import re

from msgspec import Struct, field

from tocsin.errors import RowError
from tocsin.records import PlaceTag
from tocsin.streams.items import Item, Removal
from tocsin.streams.platforms import tweets
from tocsin.streams.platforms.reading import NOT_A_POST, Format, Payload, Reading, shaped

_ID = re.compile(r"\w+:[\w.]*twitter\.com[^:]*:([0-9]{1,20})")


class _Text(Struct, kw_only=True):
    id: str = ""
    body: str | None = None
    long_object: "_Text | None" = None
    twitter_entities: tweets.Entities | None = None

    def whole(self) -> str | None:
        return (self.long_object.body if self.long_object else None) or self.body


class _Address(Struct):
    locality: str | None = None
    country: str | None = None


class _Named(Struct, rename={"name": "displayName"}):
    name: str | None = None
    address: _Address = field(default_factory=_Address)


class _Place(_Named):
    twitter_country_code: str | None = None
    twitter_place_type: str | None = None
    geo: Payload | None = None

    def tag(self) -> PlaceTag:
        outline = shaped(self.geo, tweets.Outline) if self.geo and self.geo.get("type") == "Polygon" else None
        return tweets.place_tag(
            self.name, self.twitter_country_code, self.twitter_place_type, tweets.box_around(outline)
        )


class _Actor(Struct):
    id: str
    location: _Named | None = None


class _Point(Struct):
    """Latitude first, unlike every other point in the payload."""

    coordinates: tuple[tweets.Latitude, tweets.Longitude]


class _Enrichments(Struct, rename="camel"):
    profile_locations: list[_Named] = []


class _Activity(_Text):
    verb: str
    posted_time: str | None = field(default=None, name="postedTime")
    actor: _Actor | None = None
    object: _Text = field(default_factory=_Text)
    geo: _Point | None = None
    location: _Place | None = None
    gnip: _Enrichments = field(default_factory=_Enrichments)
    twitter_lang: str | None = None
    edit_history: tweets.EditHistory | None = None


def _number(written: str) -> str:
    if not (match := _ID.fullmatch(written)):
        raise RowError("malformed post", "an id is not one of X's")
    return match[1]


def _is_activity(record: Payload) -> bool:
    if "verb" not in record:
        return False
    parties = (record, record.get("actor"), record.get("object"))
    return any(isinstance(party, dict) and _ID.fullmatch(str(party.get("id"))) for party in parties)


def _parse(payload: Payload, reading: Reading) -> Item:
    post = shaped(payload, _Activity)
    if post.verb == "delete":
        return Removal(source=tweets.SOURCE, id=_number(post.object.id or post.id))
    if post.verb in ("user_delete", "user_suspend", "user_protect"):
        return Removal(source=tweets.SOURCE, author=_number(post.object.id))
    if post.verb not in ("post", "share"):
        return NOT_A_POST
    written = post.actor.location.name if post.actor and post.actor.location else None
    resolved = next(iter(post.gnip.profile_locations), _Named())
    return tweets.tweet(
        reading,
        [post.edit_history.initial_tweet_id if post.edit_history else None, _number(post.id)],
        time=post.posted_time,
        author=_number(post.actor.id) if post.actor else None,
        text=tweets.retweeted(post.whole() or "", post.object.whole() if post.verb == "share" else None),
        point=post.geo.coordinates[::-1] if post.geo else None,
        tag=post.location.tag() if post.location else None,
        location=tweets.profile(written, resolved.name, resolved.address.locality, resolved.address.country),
        lang=post.twitter_lang,
        repost=post.verb == "share",
        entities=(post.long_object or post).twitter_entities,
    )


ACTIVITY = Format(_is_activity, _parse)
