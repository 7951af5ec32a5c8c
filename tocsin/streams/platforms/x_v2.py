"""X API v2: stream lines, pages of results, tweets flattened by twarc, and compliance events."""

from typing import Any

from msgspec import Struct

from tocsin.streams.items import Item, Removal
from tocsin.streams.platforms import tweets
from tocsin.streams.platforms.reading import NOTICE, Format, Payload, Reading, label, shaped
from tocsin.streams.platforms.tweets import Id, Latitude, Longitude

_ENVELOPE = {"data", "includes", "errors", "meta", "matching_rules", "__twarc"}
_GONE = {"delete": "tweet", "user_delete": "user", "user_suspend": "user", "user_protect": "user"}
_OTHER_EVENTS = {"withheld", "drop", "undrop", "tweet_edit", "scrub_geo", "user_profile_modification"}
_OTHER_EVENTS |= {"user_undelete", "user_unsuspend", "user_unprotect", "user_withheld"}


class _Note(Struct):
    text: str


class _Text(Struct, kw_only=True):
    """X's schema says post where its parameters say tweet, and either may come."""

    id: Id
    text: str | None = None
    note_tweet: _Note | None = None
    note_post: _Note | None = None

    def whole(self) -> str | None:
        note = self.note_tweet or self.note_post
        return note.text if note else self.text


class _Reference(_Text):
    type: str


class _User(Struct):
    id: Id | None = None
    location: str | None = None


class _Area(Struct):
    bbox: tuple[Longitude, Latitude, Longitude, Latitude] | None = None


class _Geo(Struct):
    """Flattening merges the place into it."""

    coordinates: tweets.Point | None = None
    full_name: str | None = None
    country_code: str | None = None
    place_type: str | None = None
    geo: _Area | None = None


class _Tweet(_Text):
    text: str
    created_at: str | None = None
    author_id: Id | None = None
    author: _User | None = None
    lang: str | None = None
    geo: _Geo | None = None
    entities: tweets.Entities | None = None
    referenced_tweets: list[_Reference] | None = None
    referenced_posts: list[_Reference] | None = None
    edit_history_tweet_ids: list[Id] | None = None
    edit_history_post_ids: list[Id] | None = None


class _Includes(Struct):
    users: list[Payload] = []
    places: list[Payload] = []
    tweets: list[Payload] = []
    posts: list[Payload] = []


class _Subject(Struct):
    id: Id


def _is_event(data: Payload) -> bool:
    return len(data) == 1 and (data.keys() <= _GONE.keys() or data.keys() <= _OTHER_EVENTS)


def _is_response(record: Payload) -> bool:
    if not record.keys() & _ENVELOPE or "text" in record:
        return False
    data = record.get("data")
    if not data:
        return record.keys() <= _ENVELOPE and bool(record.get("errors") or record.get("meta"))
    first = data[0] if isinstance(data, list) else data
    if not isinstance(first, dict):
        return False
    marked = record.keys() & {"includes", "matching_rules", "__twarc"} or _is_flattened(first)
    return _is_event(first) or ("text" in first and bool(marked or _is_snowflake(first)))


def _is_snowflake(record: Payload) -> bool:
    return isinstance(written := record.get("id"), str) and written.isdigit() and len(written) >= 17


def _is_flattened(record: Payload) -> bool:
    if "text" not in record or "id" not in record:
        return False
    if isinstance(record.get("edit_history_tweet_ids") or record.get("edit_history_post_ids"), list):
        return True
    nested = isinstance(record.get("author"), dict) and "author_id" in record and _is_snowflake(record)
    return nested or isinstance(record.get("__twarc"), dict)


def _flatten(response: Payload) -> list[Any]:
    """Each tweet with its author, place and original. What is merely included is no post of its own."""
    if not (data := response.get("data")):
        return [None]
    included = shaped(response.get("includes") or {}, _Includes)
    users, places, originals = (
        {str(item.get("id")): item for item in items}
        for items in (included.users, included.places, included.tweets + included.posts)
    )

    def expanded(item: Any, key: str, found: dict[str, Payload]) -> Any:
        return found.get(str(item.get(key)), {}) | item if isinstance(item, dict) else item

    def flat(tweet: Any) -> Any:
        if not isinstance(tweet, dict) or _is_event(tweet):
            return tweet
        tweet = {"author": users.get(str(tweet.get("author_id")))} | tweet
        tweet["geo"] = expanded(tweet.get("geo"), "place_id", places)
        for key in ("referenced_tweets", "referenced_posts"):
            if isinstance(tweet.get(key), list):
                tweet[key] = [expanded(reference, "id", originals) for reference in tweet[key]]
        return tweet

    return [flat(tweet) for tweet in (data if isinstance(data, list) else [data])]


def _event(event: Payload) -> Item:
    [(kind, body)] = event.items()
    if kind not in _GONE:
        return NOTICE
    gone = label(shaped(shaped(body, Payload).get(_GONE[kind]), _Subject).id)
    return Removal(source=tweets.SOURCE, id=gone) if kind == "delete" else Removal(source=tweets.SOURCE, author=gone)


def _parse(part: Any, reading: Reading) -> Item:
    if part is None:
        return NOTICE
    if isinstance(part, dict) and _is_event(part):
        return _event(part)
    post = shaped(part, _Tweet)
    references = post.referenced_tweets or post.referenced_posts or []
    original = next((other for other in references if other.type in ("retweeted", "reposted")), None)
    geo, author = post.geo or _Geo(), post.author or _User()
    box = geo.geo.bbox if geo.geo else None
    return tweets.tweet(
        reading,
        [*(post.edit_history_tweet_ids or post.edit_history_post_ids or []), post.id],
        time=post.created_at,
        author=post.author_id or author.id,
        text=tweets.retweeted(post.whole() or "", original.whole() if original else None),
        point=geo.coordinates.coordinates if geo.coordinates else None,
        tag=tweets.place_tag(geo.full_name, geo.country_code, geo.place_type, box) if geo.full_name or box else None,
        location=author.location,
        lang=post.lang,
        repost=original is not None,
        entities=post.entities,
    )


RESPONSE = Format(_is_response, _parse, _flatten)
FLATTENED = Format(_is_flattened, _parse)
