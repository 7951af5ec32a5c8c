"""A week's cells as columns in memory, kept up to date by reading only what has changed."""

import threading
from collections import OrderedDict, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, compress
from operator import gt, ne

import msgspec
import numpy as np

from tocsin.geo.columns import Array
from tocsin.records import ModelInfo
from tocsin.store import counts, keys
from tocsin.store.store import Store
from tocsin.weeks import hours_of

MAX_CELLS = 2_000_000
"""Of all the weeks in memory. With six signals each takes 84 bytes."""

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
    """The cells with posts, in order. `flagged`, `voices` and `means` have a row for each of the model's signals."""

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


def _columns(cells: bytes, packed: bytes, model: ModelInfo) -> list[Array]:
    rows, width = msgspec.msgpack.decode(packed), counts.position(len(model.thresholds))
    counters = np.fromiter(chain.from_iterable(rows), np.int64, len(rows) * width).reshape(-1, width).T

    def each(counter: int) -> Array:
        return counters[counts.position(0, counter) :: counts.position(1) - counts.position(0)]

    posts = counters[counts.POSTS]
    voices = np.minimum(each(counts.FLAGGED_AUTHORS), each(counts.FLAGGED_WORDINGS))
    whole = (np.array(msgspec.json.decode(b"[%b]" % cells)), posts, each(counts.FLAGGED), voices)
    means = each(counts.SCORE_SUM) / posts / counts.SCALE
    return [*(column.astype(np.int32) for column in whole), means.astype(np.float32)]


def _joined(parts: list[list[Array]]) -> list[Array]:
    """Where a cell is in several parts, the last has its word."""
    columns = [np.concatenate(pieces, axis=-1) for pieces in zip(*parts, strict=True)]
    order = columns[0].argsort(kind="stable")
    last = order[np.diff(columns[0][order], append=0) != 0]
    return [column.take(last, axis=-1) for column in columns]


class WeekTables:
    """Any thread may call it. What it returns holds every post that was stored before the call."""

    def __init__(self, store: Store, max_cells: int = MAX_CELLS) -> None:
        self._store = store
        self._max_cells = max_cells
        self._kept: OrderedDict[str, WeekTable] = OrderedDict()
        self._keeping = threading.Lock()
        self._reading: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def _scan(self, script: str, model: ModelInfo, *names: str) -> Iterator[list[Array]]:
        """In pieces, so that a large week does not hold up the writers."""
        cursor = None
        while cursor != b"0":
            cursor, cells, packed = self._store.call("EVAL", script, len(names), *names, cursor or 0, _AT_ONCE)
            yield _columns(cells, packed, model)

    def _read(self, week: str, model: ModelInfo, known: WeekTable | None) -> WeekTable:
        hours, cells = hours_of(week), keys.cells(week)
        traces = [name(hour) for hour in hours for name in (keys.flagged_traces, keys.other_traces)]
        size, hourly = msgspec.msgpack.decode(self._store.call("EVAL", _SIZES, 1 + len(traces), cells, *traces))
        if known and known.model == model and not any(map(gt, known.hourly, hourly)):
            changed = compress(hours, map(ne, known.hourly, hourly))
            news = [part for hour in changed for part in self._scan(_SCAN_HOUR, model, cells, keys.hour_posts(hour))]
            table = WeekTable(model, hourly, *_joined([known.columns, *news])) if news else known
            # Otherwise the week was sealed, emptied or restored meanwhile.
            if len(known.cells) <= size <= len(table.cells):
                return table
        return WeekTable(model, hourly, *_joined(list(self._scan(_SCAN, model, cells))))

    def get(self, week: str) -> WeekTable | None:
        """None for a week with no posts at all."""
        if (model := self._store.model(week)) is None:
            return None
        with self._reading[week]:
            table = self._read(week, model, self._kept.get(week))
            with self._keeping:
                self._kept[week] = table
                self._kept.move_to_end(week)
                while len(self._kept) > 1 and sum(len(kept.cells) for kept in self._kept.values()) > self._max_cells:
                    self._kept.popitem(last=False)
        return table

    def warm(self, stop: threading.Event) -> None:
        """Read the latest weeks, up to half of what may be kept, so that a longer history costs a start no more."""
        room = self._max_cells // 2
        for week, cells in reversed(sizes(self._store).items()):
            if room <= 0 or stop.is_set():
                return
            self.get(week)
            room -= cells


def sizes(store: Store) -> dict[str, int]:
    """How many cells each week has, in order."""
    weeks = store.week_names()
    return dict(zip(weeks, store.call_each(("HLEN", keys.cells(week)) for week in weeks), strict=True))
