"""What campaigns are found from, and what is left of them when a week is sealed."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from operator import attrgetter

import msgspec

from tocsin.store import keys, traces
from tocsin.store.store import Store

Shares = Callable[[Store, str], dict[int, float]]
"""Gives a week's coordinated share for each cell where it is known."""

_HOURS_AT_ONCE = 12


def traces_in(store: Store, hours: Iterable[int]) -> Iterator[traces.Trace]:
    """Hour by hour, in order of time and key."""
    rest = iter(hours)
    while some := list(islice(rest, _HOURS_AT_ONCE)):
        for members in store.call_each(("SUNION", keys.flagged_traces(hour), keys.other_traces(hour)) for hour in some):
            yield from sorted(map(traces.unpack, members), key=attrgetter("time_ms", "key"))


def sealed_shares(store: Store, week: str) -> dict[int, float] | None:
    packed = store.call("HGET", keys.SHARES, week)
    return None if packed is None else msgspec.msgpack.decode(packed, type=dict[int, float])
