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
# Behind MessagePack's header for a list, they are one reply to parse and one call to decode.
_AS_ONE_LIST = """
local traces = redis.call('SUNION', KEYS[1], KEYS[2])
return struct.pack('>BI4', 0xdd, #traces) .. table.concat(traces)
"""


def traces_in(store: Store, hours: Iterable[int]) -> Iterator[traces.Trace]:
    """Hour by hour, in order of time and key."""
    rest = iter(hours)
    while some := list(islice(rest, _HOURS_AT_ONCE)):
        reads = (("EVAL", _AS_ONE_LIST, 2, keys.flagged_traces(hour), keys.other_traces(hour)) for hour in some)
        for packed in store.call_each(reads):
            yield from sorted(traces.unpack_list(packed), key=attrgetter("time_ms", "key"))


def sealed_shares(store: Store, week: str) -> dict[int, float] | None:
    packed = store.call("HGET", keys.SHARES, week)
    return None if packed is None else msgspec.msgpack.decode(packed, type=dict[int, float])
