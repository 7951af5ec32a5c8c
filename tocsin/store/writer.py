"""The idempotent write."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import msgspec
import redis
from msgspec.structs import replace

from tocsin.errors import StoreError
from tocsin.geo.grid import Grid
from tocsin.records import Batch, ModelInfo, PlacedPost
from tocsin.store import keys, payload
from tocsin.store.connection import reaching
from tocsin.store.identity import Identity
from tocsin.weeks import HOUR_MS, week_of_hour

_HOLDS = """
local held = {}
for i, key in ipairs(KEYS) do held[i] = redis.call('SISMEMBER', key, ARGV[i]) end
return table.concat(held)
"""


class MismatchError(StoreError):
    """A batch was made with another model, grid or key than the store's. Nothing of it was written."""


@dataclass(frozen=True, repr=False)
class Write:
    """A batch that has been checked, and can be applied any number of times."""

    identity: Identity
    model: ModelInfo
    payload: list[bytes]


class Writer:
    """Get one from `Store.writer`."""

    def __init__(self, client: redis.Redis, place: str, identity: Identity) -> None:
        self.grid = Grid(identity.cell_deg)
        self._client = client
        self._place = place
        self._identity = identity
        self._write = client.register_script(files(__package__).joinpath("write.lua").read_text())
        self._holds = client.register_script(_HOLDS)

    def holds(self, posts: Sequence[PlacedPost]) -> list[bool]:
        """Which posts are counted already, and so need no scoring."""
        sets = [keys.placed_ids(week_of_hour(post.time_ms // HOUR_MS), post.key) for post in posts]
        with reaching(self._place):
            return [digit == ord("1") for digit in self._holds(sets, [post.key for post in posts])]

    def prepare(self, batch: Batch) -> Write:
        """Touches no server, so whatever it raises is the batch's fault."""
        if batch.posts or batch.placed or batch.model is None or batch.cell_deg is None:
            raise ValueError("the batch has skipped a stage")
        identity = replace(self._identity, cell_deg=batch.cell_deg, key_fingerprint=batch.key_fingerprint)
        return Write(identity, batch.model, payload.build(batch, identity, batch.model))

    def apply(self, write: Write) -> Counter[str]:
        """Apply all of a batch or none of it, and tally what became of its posts."""
        try:
            self._identity.admit(self._place, write.identity)
        except StoreError as error:
            raise MismatchError(*error.args) from None
        with reaching(self._place):
            outcome, detail = self._write([keys.META], write.payload)
            if outcome == b"model":
                stored: Any = self._client.hget(keys.WEEKS, detail)
                raise MismatchError(
                    f"Week {detail.decode()} was scored by {msgspec.json.decode(stored, type=ModelInfo)}, not by "
                    f"{write.model}, and a week cannot mix two models. To score these posts afresh, replay them into "
                    "another store (--data-dir or TOCSIN_REDIS). To add to this one, score with its model (--model)."
                )
        if outcome == b"meta":
            raise StoreError(f"{self._place} was emptied or replaced while in use. Run the command again.")
        return +Counter(msgspec.json.decode(detail, type=dict[str, int]))
