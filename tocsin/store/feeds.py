"""Each collector's cursor, and when it last heard from its source."""

import msgspec
from msgspec import Struct

from tocsin.store import keys
from tocsin.store.store import Store


class Feed(Struct, frozen=True):
    cursor: str | None = None
    heard_ms: int | None = None
    """The last sign of life, be it only a keep-alive."""
    post_ms: int | None = None
    """When the last post arrived."""

    def is_alive(self, now_ms: int, stall_s: float) -> bool:
        return now_ms - (self.heard_ms or 0) < stall_s * 1000


def feeds(store: Store) -> dict[str, Feed]:
    stored = store.call("HGETALL", keys.FEEDS)
    return {name.decode(): msgspec.json.decode(stored[name], type=Feed) for name in sorted(stored)}


def save_feed(store: Store, name: str, feed: Feed) -> None:
    store.call("HSET", keys.FEEDS, name, msgspec.json.encode(feed))


def forget_feed(store: Store, name: str) -> bool:
    return bool(store.call("HDEL", keys.FEEDS, name))
