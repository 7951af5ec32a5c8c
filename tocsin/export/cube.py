"""The store seen as time × channel × y × x, read a tile at a time so that no week is ever dense in memory."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import version
from itertools import product
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from tocsin.errors import InputError
from tocsin.events.catalogue import Events
from tocsin.export.frame import Frame
from tocsin.export.history import EVENT_CHANNELS, event_week
from tocsin.export.posts import PostChannels
from tocsin.export.raster import TILE, Raster
from tocsin.export.sparse import Sparse, by_tile
from tocsin.export.static import Static
from tocsin.store.coordination import Shares
from tocsin.store.counts import POSTS
from tocsin.store.store import Store, signals_of
from tocsin.weeks import monday, weeks_between

MAX_WEEKS = 5000
KEYS = ("week", "start", "cell", "y", "x", "priogrid_gid", "lat", "lon", "exercise")
"""The columns that a table may have beside the channels."""


@dataclass(frozen=True)
class Extras:
    template: Raster | None = None
    events: Events | None = None
    statics: Sequence[Static] = ()
    min_authors: int = 0


@dataclass(frozen=True)
class Tile:
    y: int
    x: int
    values: NDArray[np.float32]
    """Channel × y × x."""
    blank: bool
    """Whether it has nothing of its own. All blank tiles of a week hold the same values."""


class Cube:
    """Whatever was not watched, was not scored or is suppressed is NaN."""

    def __init__(
        self,
        store: Store,
        shares: Shares,
        bbox: str | None = None,
        first: str | None = None,
        last: str | None = None,
        extras: Extras | None = None,
    ) -> None:
        self.extras = extras = extras or Extras()
        self._models = store.weeks(first, last)
        if not self._models:
            remedy = (
                "Check --from and --to." if store.weeks() else "Run `tocsin replay FILE` first, or check --data-dir."
            )
            raise InputError(f"{store.place} has no posts to export. {remedy}")
        self.weeks = weeks_between(first or min(self._models), last or max(self._models))
        if len(self.weeks) > MAX_WEEKS:
            raise InputError(f"An export may have {MAX_WEEKS:,} weeks. Narrow it with --from or --to.")
        self.exercise, self.grid = store.is_exercise(), store.grid()
        self._posts = PostChannels(store, shares, self.grid, signals_of(self._models), extras.min_authors)
        self.channels = [
            *self._posts.names,
            *(EVENT_CHANNELS if extras.events else ()),
            *(s.name for s in extras.statics),
        ]
        if (commonest := Counter([*KEYS, *self.channels]).most_common(1)[0])[1] > 1:
            raise InputError(f'The name "{commonest[0]}" is taken. Give that static raster another.')
        self.frame = extras.template or (Frame.from_bbox(self.grid, bbox) if bbox else self._around_posts())
        self.hours_covered = cache(lambda week: len(set().union(*store.coverage(week).values())))
        self.sparse = lru_cache(1)(self._sparse)
        self.posts: Counter[str] = Counter()
        """Of the weeks read so far, those "inside" the frame and those "outside"."""
        self._marks: dict[str, Any] = {}

    def _around_posts(self) -> Frame:
        """An edge set by a suppressed cell would point at it. If all are suppressed, one empty cell stands in."""
        cells = {counts.cell for week, model in self._models.items() for counts in self._posts.shown(week, model)}
        return Frame.around(self.grid, {self.grid.cell(0, 0)} if self.extras.min_authors and not cells else cells)

    @property
    def shape(self) -> tuple[int, int, int, int]:
        return len(self.weeks), len(self.channels), *self.frame.shape

    def only(self, week: str, **marks: Any) -> Self:
        """One week of it, with `marks` added to what the manifest says of that week."""
        part = copy(self)
        part.weeks, part._marks = [week], marks
        return part

    def _sparse(self, week: str) -> Sparse:
        """All channels but the static ones."""
        posts, outside = self._posts.week(week, self._models.get(week), self.hours_covered(week), self.frame)
        self.posts.update(inside=round(np.nansum(posts.values[:, POSTS])), outside=round(outside))
        events = self.extras.events
        return Sparse.joined([posts, event_week(events, week, self.frame)]) if events else posts

    def tiles(self, week: str) -> Iterator[Tile]:
        sparse, (height, width) = self.sparse(week), self.frame.shape
        filled, weekly = dict(by_tile(sparse.pixels, width)), len(sparse.elsewhere)
        blank = np.full((len(self.channels), TILE, TILE), np.nan, np.float32)
        blank[:weekly] = sparse.elsewhere[:, None, None]
        for top, left in product(range(0, height, TILE), range(0, width, TILE)):
            values = blank[:, : height - top, : width - left]
            statics = np.array([static.tile(self.frame, top, left) for static in self.extras.statics])
            if not (is_blank := (top, left) not in filled and bool(np.isnan(statics).all())):
                values = values.copy()
                values[weekly:] = statics.reshape(-1, *values.shape[1:])
            if (top, left) in filled:
                some, y, x = filled[top, left]
                values[:weekly, y, x] = sparse.values[some].T
            yield Tile(top, left, values, is_blank)

    def about(self, week: str) -> dict[str, Any]:
        model = self._models.get(week)
        covered = {"hours_covered": self.hours_covered(week), "model": model and model.digest}
        return {"week": week, "start": monday(week).isoformat(), **covered, **self._marks}

    def layout(self) -> dict[str, Any]:
        """What files must have in common to be weeks of one export."""
        return {
            "exercise": self.exercise,
            "grid": self.frame.describe(),
            "channels": self.channels,
            "min_authors": self.extras.min_authors,
            "static": {static.name: static.describe() for static in self.extras.statics},
        }

    def manifest(self) -> dict[str, Any]:
        models = {model.digest: msgspec.to_builtins(model) for model in self._models.values()}
        return {
            "tocsin": version("tocsin"),
            **self.layout(),
            "events": self.extras.events.describe() if self.extras.events else None,
            "models": list(models.values()),
            "weeks": list(map(self.about, self.weeks)),
        }
