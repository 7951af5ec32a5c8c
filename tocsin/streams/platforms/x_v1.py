"""X API v1.1, which is also GNIP's original format."""

from msgspec import Struct

from tocsin.errors import RowError
from tocsin.streams.items import Item, Removal
from tocsin.streams.platforms import tweets
from tocsin.streams.platforms.reading import NOTICE, Format, Payload, Reading, shaped
from tocsin.streams.platforms.tweets import Id

_ACCOUNT_GONE = ("user_delete", "user_suspend", "user_protect")
_NOTICES = {"delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning", "info"}
_NOTICES |= {"error", "warn", "user_undelete", "user_unsuspend", "user_unprotect", *_ACCOUNT_GONE}


class _Text(Struct, kw_only=True):
    text: str | None = None
    full_text: str | None = None
    extended_tweet: "_Text | None" = None
    entities: tweets.Entities | None = None

    def whole(self) -> str | None:
        return (self.extended_tweet.full_text if self.extended_tweet else None) or self.full_text or self.text


class _Identified(Struct):
    """Tools that read numbers as floats round `id`, so `id_str` comes first."""

    id_str: Id | None = None
    id: Id | float | None = None

    def exact(self) -> str:
        exact = self.id_str or self.id
        if not exact or isinstance(exact, float):
            raise RowError("malformed post", "an id is missing or was rounded")
        return str(exact)


class _ProfileGeo(Struct):
    full_name: str | None = None
    locality: str | None = None
    country: str | None = None


class _Derived(Struct):
    locations: list[_ProfileGeo] = []


class _User(_Identified):
    location: str | None = None
    derived: _Derived | None = None


class _Place(Struct):
    full_name: str | None = None
    country_code: str | None = None
    place_type: str | None = None
    bounding_box: tweets.Outline | None = None


class _Tweet(_Text):
    id_str: Id
    user: _User
    created_at: str | None = None
    lang: str | None = None
    coordinates: tweets.Point | None = None
    place: _Place | None = None
    retweeted_status: _Text | None = None
    edit_history: tweets.EditHistory | None = None


def _is_tweet(record: Payload) -> bool:
    user = record.get("user")
    return "id_str" in record and isinstance(user, dict) and ("id_str" in user or "id" in user)


def _parse(payload: Payload, reading: Reading) -> Item:
    post = shaped(payload, _Tweet)
    user, place = post.user, post.place
    resolved = user.derived.locations[0] if user.derived and user.derived.locations else _ProfileGeo()
    return tweets.tweet(
        reading,
        [post.edit_history.initial_tweet_id if post.edit_history else None, post.id_str],
        time=post.created_at,
        author=user.exact(),
        text=tweets.retweeted(post.whole() or "", post.retweeted_status.whole() if post.retweeted_status else None),
        point=post.coordinates.coordinates if post.coordinates else None,
        tag=tweets.place_tag(
            place.full_name, place.country_code, place.place_type, tweets.box_around(place.bounding_box)
        )
        if place
        else None,
        location=tweets.profile(user.location, resolved.full_name, resolved.locality, resolved.country),
        lang=post.lang,
        repost=post.retweeted_status is not None,
        entities=(post.extended_tweet or post).entities,
    )


def _is_notice(record: Payload) -> bool:
    return len(record) == 1 and any(isinstance(record[key], dict) for key in record.keys() & _NOTICES)


def _parse_notice(payload: Payload, _: Reading) -> Item:
    if "delete" in payload and "status" in (deleted := shaped(payload["delete"], Payload)):
        return Removal(source=tweets.SOURCE, id=shaped(deleted["status"], _Identified).exact())
    for kind in _ACCOUNT_GONE:
        if kind in payload:
            return Removal(source=tweets.SOURCE, author=shaped(payload[kind], _Identified).exact())
    return NOTICE


TWEET = Format(_is_tweet, _parse)
MESSAGE = Format(_is_notice, _parse_notice)
