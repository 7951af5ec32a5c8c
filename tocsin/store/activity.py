"""How much each hour brought, flagged or not."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from tocsin.store import keys
from tocsin.store.store import Store
from tocsin.weeks import week_of_hour


class Activity(Struct, frozen=True, gc=False):
    volumes: dict[str, int]
    """Posts by source, placed or not."""
    posts: dict[int, int]
    """Placed posts by cell."""


def activity(store: Store, hours: Iterable[int]) -> dict[int, Activity]:
    """For each of the hours that a source covered, in order."""
    wanted, sources = set(hours), defaultdict(list)
    for week in {week_of_hour(hour) for hour in wanted}:
        for source, covered in store.coverage(week).items():
            for hour in wanted.intersection(covered):
                sources[hour].append(source)
    found = sorted(sources)
    feeds = [(hour, name) for hour in found for name in sources[hour]]
    live = store.call_each(("PFCOUNT", keys.volume(hour, name)) for hour, name in feeds)
    replayed = store.call_each(("HGET", keys.replayed_volumes(week_of_hour(at)), f"{at}:{name}") for at, name in feeds)
    # An hour that has both was most likely filled in by a replay of the same posts.
    volumes = (max(estimate, int(exact or 0)) for estimate, exact in zip(live, replayed, strict=True))
    placed = store.call_each(("HGETALL", keys.hour_posts(hour)) for hour in found)
    return {
        hour: Activity({name: next(volumes) for name in sources[hour]}, {int(at): int(n) for at, n in cells.items()})
        for hour, cells in zip(found, placed, strict=True)
    }
