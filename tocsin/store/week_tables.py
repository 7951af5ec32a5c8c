"""The tables of the weeks that were last used, in memory."""

import threading
from collections import OrderedDict, defaultdict

from tocsin.store import keys
from tocsin.store.store import Store
from tocsin.store.week_table import WeekTable, read

MAX_CELLS = 2_000_000
"""Of all the weeks in memory. With six signals each takes 41 to 80 bytes."""


class WeekTables:
    """Any thread may call it. What it returns holds every post that was stored before the call."""

    def __init__(self, store: Store, max_cells: int = MAX_CELLS) -> None:
        self._store = store
        self._max_cells = max_cells
        self._kept: OrderedDict[str, WeekTable] = OrderedDict()
        self._keeping = threading.Lock()
        self._reading: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def _make_room(self, wanted: str) -> None:
        """The latest week stays too: it may be live, and so have no packed table to come back from."""
        excess = sum(len(kept.cells) for kept in self._kept.values()) - self._max_cells
        staying = wanted, max(self._kept)
        for week in list(self._kept):
            if excess > 0 and week not in staying:
                excess -= len(self._kept.pop(week).cells)

    def get(self, week: str) -> WeekTable | None:
        """None for a week with no posts at all."""
        if (model := self._store.model(week)) is None:
            return None
        with self._reading[week]:
            table = read(self._store, week, model, self._kept.get(week))
            with self._keeping:
                self._kept[week] = table
                self._kept.move_to_end(week)
                self._make_room(week)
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
