"""How much each hour brought, flagged or not."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from tocsin.store import keys
from tocsin.store.store import Store
from tocsin.store.volumes import volumes
from tocsin.weeks import week_of_hour


class Activity(Struct, frozen=True, gc=False):
    volumes: dict[str, int]
    """Posts by source, placed or not."""
    posts: dict[int, int]
    """Placed posts by cell."""


def activity(store: Store, hours: Iterable[int]) -> dict[int, Activity]:
    """For each of the hours that a source covered, in order."""
    wanted, found = set(hours), defaultdict[int, dict[str, int]](dict)
    for week in {week_of_hour(hour) for hour in wanted}:
        for source, hourly in volumes(store, week, wanted).items():
            for hour, posts in hourly.items():
                found[hour][source] = posts
    placed = store.call_each(("HGETALL", keys.hour_posts(hour)) for hour in sorted(found))
    return {
        hour: Activity(found[hour], {int(cell): int(posts) for cell, posts in cells.items()})
        for hour, cells in zip(sorted(found), placed, strict=True)
    }
