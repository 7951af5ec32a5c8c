"""How many posts each source brought in each hour, placed or not."""

from collections.abc import Container

import msgspec

from tocsin.store import keys
from tocsin.store.store import Store

# A live feed's are estimated and a replay's counted. An hour with both was most likely replayed with the same posts.
_VOLUMES = """
local posts = {}
for i, feed in ipairs(ARGV) do
  posts[i] = math.max(redis.call('PFCOUNT', KEYS[i + 1]), tonumber(redis.call('HGET', KEYS[1], feed) or 0))
end
return cmsgpack.pack(posts)
"""


def volumes(store: Store, week: str, only: Container[int] | None = None) -> dict[str, dict[int, int]]:
    """By source, and by each hour of the week that it covered."""
    coverage = {
        source: [hour for hour in hours if only is None or hour in only]
        for source, hours in store.coverage(week).items()
    }
    feeds = [(hour, source) for source, hours in coverage.items() for hour in hours]
    names = [keys.replayed_volumes(week), *(keys.volume(*feed) for feed in feeds)]
    packed = store.call("EVAL", _VOLUMES, len(names), *names, *(f"{hour}:{source}" for hour, source in feeds))
    posts = iter(msgspec.msgpack.decode(packed))
    return {source: {hour: next(posts) for hour in hours} for source, hours in coverage.items()}


def total(store: Store, week: str) -> int:
    return sum(sum(hourly.values()) for hourly in volumes(store, week).values())


def latest_hour(store: Store) -> int | None:
    """The last that any source covered."""
    for week in reversed(store.week_names()):
        if coverage := store.coverage(week):
            return max(hours[-1] for hours in coverage.values())
    return None
