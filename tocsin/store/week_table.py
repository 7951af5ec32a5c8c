"""A week's cells as columns, brought up to date by reading only what has changed.

A table says how many posts each hour had when it was made. So one from memory or one packed in the store is only a
starting point, and cannot give a stale answer however old it is.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from itertools import chain, compress
from operator import gt, ne

import msgspec
import numpy as np

from tocsin.geo.columns import Array
from tocsin.records import ModelInfo
from tocsin.store import counts, keys
from tocsin.store.store import Store
from tocsin.weeks import hours_of

_PACKED_COLUMNS = ("cells", "posts", "flagged", "voices", "means")
_AT_ONCE = 4000
# One reply of a few strings is parsed many times faster than a reply for each cell.
_SCAN = """
local cursor, page = unpack(redis.call('HSCAN', KEYS[1], ARGV[1], 'COUNT', ARGV[2]))
local cells, counters = {}, {}
for i = 1, #page / 2 do cells[i], counters[i] = page[2 * i - 1], page[2 * i] end
return {cursor, table.concat(cells, ','), struct.pack('>BI4', 0xdd, #cells) .. table.concat(counters)}
"""
_SCAN_HOUR = """
local cursor, page = unpack(redis.call('HSCAN', KEYS[2], ARGV[1], 'COUNT', ARGV[2]))
local cells, counters = {}, {}
for i = 1, #page / 2 do cells[i], counters[i] = page[2 * i - 1], redis.call('HGET', KEYS[1], page[2 * i - 1]) end
return {cursor, table.concat(cells, ','), struct.pack('>BI4', 0xdd, #cells) .. table.concat(counters)}
"""
_SIZES = """
local posts = {}
for i = 2, #KEYS, 2 do posts[i / 2] = redis.call('SCARD', KEYS[i]) + redis.call('SCARD', KEYS[i + 1]) end
return cmsgpack.pack({redis.call('HLEN', KEYS[1]), posts})
"""


@dataclass(frozen=True)
class WeekTable:
    """The cells with posts, in order. `flagged`, `voices` and `means` have a row for each of the model's signals.

    Counts may be as narrow as a byte, so widen them before adding or multiplying them.
    """

    model: ModelInfo
    hourly: list[int]
    """The placed posts of each hour when it was read, or zeros once the week is sealed."""
    cells: Array
    posts: Array
    flagged: Array
    voices: Array
    means: Array

    def row(self, signal: str) -> int | None:
        return list(self.model.thresholds).index(signal) if signal in self.model.thresholds else None

    @property
    def columns(self) -> list[Array]:
        return [self.cells, self.posts, self.flagged, self.voices, self.means]


def _narrowed(column: Array) -> Array:
    """In the smallest signed type that holds it. Joining it to a wider piece widens it."""
    return column.astype(np.min_scalar_type(-1 - int(column.max(initial=0))))


def _columns(cells: bytes, packed: bytes, model: ModelInfo) -> list[Array]:
    rows, width = msgspec.msgpack.decode(packed), counts.position(len(model.thresholds))
    counters = np.fromiter(chain.from_iterable(rows), np.int64, len(rows) * width).reshape(-1, width).T

    def each(counter: int) -> Array:
        return counters[counts.position(0, counter) :: counts.position(1) - counts.position(0)]

    posts = counters[counts.POSTS]
    voices = np.minimum(each(counts.FLAGGED_AUTHORS), each(counts.FLAGGED_WORDINGS))
    means = each(counts.SCORE_SUM) / posts / counts.SCALE
    whole = map(_narrowed, (posts, each(counts.FLAGGED), voices))
    return [np.array(msgspec.json.decode(b"[%b]" % cells), np.int32), *whole, means.astype(np.float32)]


def _joined(parts: list[list[Array]]) -> list[Array]:
    """Where a cell is in several parts, the last has its word."""
    columns = [np.concatenate(pieces, axis=-1) for pieces in zip(*parts, strict=True)]
    order = columns[0].argsort(kind="stable")
    last = order[np.diff(columns[0][order], append=0) != 0]
    return [column.take(last, axis=-1) for column in columns]


def _scan(store: Store, script: str, model: ModelInfo, *names: str) -> Iterator[list[Array]]:
    """In pieces, so that a large week does not hold up the writers."""
    cursor = None
    while cursor != b"0":
        cursor, cells, packed = store.call("EVAL", script, len(names), *names, cursor or 0, _AT_ONCE)
        yield _columns(cells, packed, model)


def _sizes(store: Store, week: str) -> tuple[int, list[int]]:
    """The week's cells, and the placed posts of each hour."""
    traces = [name(hour) for hour in hours_of(week) for name in (keys.flagged_traces, keys.other_traces)]
    size, hourly = msgspec.msgpack.decode(store.call("EVAL", _SIZES, 1 + len(traces), keys.cells(week), *traces))
    return size, hourly


def _unpacked(store: Store, week: str) -> WeekTable | None:
    about, *columns = store.call("HMGET", keys.table(week), "about", *_PACKED_COLUMNS)
    if about is None:
        return None
    model, _, hourly = msgspec.json.decode(about, type=tuple[ModelInfo, int, list[int]])
    return WeekTable(model, hourly, *(np.load(BytesIO(column)) for column in columns))


def read(store: Store, week: str, model: ModelInfo, known: WeekTable | None = None) -> WeekTable:
    """It holds every post that was stored before the call. Nothing is written."""
    # The sizes come second, so that they are never older than the table that they are compared with.
    known = known or _unpacked(store, week)
    (size, hourly), cells = _sizes(store, week), keys.cells(week)
    if known and known.model == model and not any(map(gt, known.hourly, hourly)):
        changed = compress(hours_of(week), map(ne, known.hourly, hourly))
        news = [part for hour in changed for part in _scan(store, _SCAN_HOUR, model, cells, keys.hour_posts(hour))]
        table = WeekTable(model, hourly, *_joined([known.columns, *news])) if news else known
        # Otherwise the week was sealed, emptied or restored meanwhile.
        if len(known.cells) <= size <= len(table.cells):
            return table
    return WeekTable(model, hourly, *_joined(list(_scan(store, _SCAN, model, cells))))


def _npy(column: Array) -> bytes:
    np.save(file := BytesIO(), column)
    return file.getvalue()


def pack(store: Store, week: str, model: ModelInfo) -> bool:
    """Keep the week's table in the store, unless it is there already. Any number of processes may, at any time."""
    size, hourly = _sizes(store, week)
    if not size or store.call("HGET", keys.table(week), "about") == msgspec.json.encode((model, size, hourly)):
        return False
    table = read(store, week, model)
    fields: list[str | bytes] = ["about", msgspec.json.encode((model, len(table.cells), table.hourly))]
    for name, column in zip(_PACKED_COLUMNS, table.columns, strict=True):
        fields += name, _npy(column)
    store.call("HSET", keys.table(week), *fields)
    return True
