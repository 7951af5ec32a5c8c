"""The idempotent write."""

import hashlib
import struct
from collections import defaultdict
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import msgspec
import redis

from tocsin.errors import StoreError
from tocsin.geo.grid import Grid
from tocsin.records import ModelInfo, PlacedPost, ScoredPost, UnplacedPost
from tocsin.store import counts, keys
from tocsin.store.connection import reaching
from tocsin.store.identity import Identity
from tocsin.weeks import HOUR_MS, week_of_hour

_HOLDS = """
local held = {}
for i, key in ipairs(KEYS) do held[i] = redis.call('SISMEMBER', key, ARGV[i]) end
return table.concat(held)
"""


def _mark(week: str, cell: int, counter: int, member: int) -> tuple[int, str, str]:
    mark = int.from_bytes(
        hashlib.blake2b(struct.pack("qqq", cell, counter, member), digest_size=8).digest(), signed=True
    )
    return counter + 1, keys.marks(week, mark), str(mark)  # Lua counts from 1


def _ones(digits: Any) -> list[bool]:
    return [digit == ord("1") for digit in digits]


class Writer:
    """Adds posts scored by one model. Get one from `Store.writer`."""

    def __init__(self, client: redis.Redis, place: str, identity: Identity, model: ModelInfo) -> None:
        self.grid = Grid(identity.cell_deg)
        self._client = client
        self._place = place
        self._identity = identity
        self._model = model
        self._write = client.register_script(files(__package__).joinpath("write.lua").read_text())
        self._holds = client.register_script(_HOLDS)

    def holds(self, posts: Sequence[PlacedPost]) -> list[bool]:
        """Which posts are counted already, and so need no scoring."""
        sets = [keys.placed_ids(week_of_hour(post.time_ms // HOUR_MS), post.key) for post in posts]
        with reaching(self._place):
            return _ones(self._holds(sets, [post.key for post in posts]))

    def _placed(self, post: ScoredPost) -> tuple[object, ...]:
        if not all(0 <= score <= 1 for score in post.scores):
            raise ValueError("a score is outside 0 to 1")
        hour = post.time_ms // HOUR_MS
        week = week_of_hour(hour)
        amounts = [1, 0]
        marks = [] if post.author is None else [_mark(week, post.cell, counts.AUTHORS, post.author)]
        flags = []
        # With no author known, each wording stands for one.
        voice = post.wording if post.author is None else post.author
        signals = zip(self._model.thresholds, post.scores, self._model.flags(post.scores), strict=True)
        for index, (signal, score, flagged) in enumerate(signals):
            amounts += [round(score * counts.SCALE), int(flagged), 0, 0]
            if flagged:
                marks.append(_mark(week, post.cell, counts.position(index, counts.FLAGGED_AUTHORS), voice))
                marks.append(_mark(week, post.cell, counts.position(index, counts.FLAGGED_WORDINGS), post.wording))
                flags.append(f"{post.cell}:{voice}:{post.wording}:{signal}")
        ids, cells = keys.placed_ids(week, post.key), keys.cells(week)
        return (
            ids,
            str(post.key),
            cells,
            str(post.cell),
            amounts,
            marks,
            keys.hour_posts(hour),
            keys.hour_flags(hour),
            flags,
        )

    def write(self, posts: Sequence[ScoredPost], unplaced: Sequence[UnplacedPost] = ()) -> list[bool]:
        """Apply all of a batch or none of it, and say which posts were new: `posts` first, then `unplaced`."""
        feeds: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
        everything: list[ScoredPost | UnplacedPost] = [*posts, *unplaced]
        for post in everything:
            feeds[post.time_ms // HOUR_MS, post.source].append(str(post.key))
        # Keys travel as text, because Lua's numbers hold only 53 bits.
        batch = (
            self._identity.fields(),
            msgspec.json.encode(self._model).decode(),
            self._model.digest,
            sorted({week_of_hour(hour) for hour, _ in feeds}),
            [self._placed(post) for post in posts],
            [
                (keys.placed_ids(week, post.key), keys.unplaced_ids(week, post.key), str(post.key))
                for post in unplaced
                for week in [week_of_hour(post.time_ms // HOUR_MS)]
            ],
            [
                (keys.feeds(week_of_hour(hour)), f"{hour}:{source}", keys.volume(hour, source), ids)
                for (hour, source), ids in feeds.items()
            ],
        )
        with reaching(self._place):
            outcome, detail = self._write([keys.META, keys.WEEKS], [msgspec.msgpack.encode(batch)])
            if outcome == b"model":
                stored: Any = self._client.hget(keys.WEEKS, detail)
                raise StoreError(
                    f"Week {detail.decode()} was scored by {msgspec.json.decode(stored, type=ModelInfo)}, not by "
                    f"{self._model}, and a week cannot mix two models. To score these posts afresh, replay them into "
                    "another store (--data-dir or TOCSIN_REDIS). To add to this one, pass its model with --model."
                )
        if outcome == b"meta":
            raise StoreError(f"{self._place} was emptied or replaced while in use. Run the command again.")
        return _ones(detail)
