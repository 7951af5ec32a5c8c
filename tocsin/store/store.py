"""Opening a store and reading it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import msgspec
import redis

from tocsin.geo.grid import Grid
from tocsin.records import ModelInfo
from tocsin.store import keys
from tocsin.store.connection import connect, describe, reaching, require_durable, wait_until_loaded
from tocsin.store.counts import CellWeek
from tocsin.store.embedded import embedded_server
from tocsin.store.evidence import Evidence
from tocsin.store.identity import Identity, Kind
from tocsin.store.writer import Writer


class Store:
    """Each read is atomic for one week. Any of them may raise `UnavailableError`."""

    def __init__(self, client: redis.Redis, place: str) -> None:
        self.place = place
        self._client = client

    def call(self, *command: str | bytes | int) -> Any:
        """For the modules of this package alone."""
        with reaching(self.place):
            return self._client.execute_command(*command)  # type: ignore[no-untyped-call]

    def call_each(self, commands: Iterable[Sequence[str | bytes | int]]) -> list[Any]:
        """Like `call`, in one round trip."""
        with reaching(self.place), self._client.pipeline(transaction=False) as pipeline:
            for command in commands:
                pipeline.execute_command(*command)  # type: ignore[no-untyped-call]
            return pipeline.execute()

    def identity(self) -> Identity | None:
        """None until something has opened the store to write."""
        fields = {name.decode(): value.decode() for name, value in self.call("HGETALL", keys.META).items()}
        return Identity.from_fields(self.place, fields) if fields else None

    def grid(self) -> Grid:
        identity = self.identity()
        return Grid(identity.cell_deg) if identity else Grid()

    def is_exercise(self) -> bool:
        identity = self.identity()
        return identity is not None and identity.kind is Kind.EXERCISE

    def writer(self, key_fingerprint: str, kind: Kind = Kind.REAL, grid: Grid | None = None) -> Writer:
        """The first writer fixes the grid, the key and the kind. One that differs is refused."""
        wanted = Identity((grid or self.grid()).cell_deg, key_fingerprint, kind)
        self.require_durable()
        with reaching(self.place), self._client.pipeline() as transaction:
            if self.identity() is None:
                for name, value in wanted.fields().items():
                    transaction.hsetnx(keys.META, name, value)
                transaction.execute()
        (self.identity() or wanted).admit(self.place, wanted)
        return Writer(self._client, self.place, wanted)

    def require_durable(self) -> None:
        with reaching(self.place):
            require_durable(self._client, self.place)

    def clear_exercise(self) -> None:
        """Empty the store, but only if all that it holds is an exercise."""
        if self.is_exercise():
            self.call("FLUSHDB")

    def weeks(self, first: str | None = None, last: str | None = None) -> dict[str, ModelInfo]:
        """The weeks with any post, placed or not, in order, each with the model that scored it."""
        stored = sorted((week.decode(), model) for week, model in self.call("HGETALL", keys.WEEKS).items())
        return {
            week: msgspec.json.decode(model, type=ModelInfo)
            for week, model in stored
            if (first or week) <= week <= (last or week)
        }

    def week_names(self) -> list[str]:
        return sorted(week.decode() for week in self.call("HKEYS", keys.WEEKS))

    def model(self, week: str) -> ModelInfo | None:
        stored = self.call("HGET", keys.WEEKS, week)
        return msgspec.json.decode(stored, type=ModelInfo) if stored else None

    def replayed(self) -> set[str]:
        """The weeks that a replay wrote to, which never seal."""
        return {week.decode() for week in self.call("SMEMBERS", keys.REPLAYED)}

    def sealed(self) -> set[str]:
        return {week.decode() for week in self.call("SMEMBERS", keys.SEALED)}

    def cells(self, week: str, model: ModelInfo) -> list[CellWeek]:
        """The cells with posts, in order."""
        stored = sorted((int(cell), packed) for cell, packed in self.call("HGETALL", keys.cells(week)).items())
        return [
            CellWeek.from_counters(week, cell, model.thresholds, msgspec.msgpack.decode(packed))
            for cell, packed in stored
        ]

    def weeks_of(self, cell: int) -> list[CellWeek]:
        """Those in which the cell has posts, in order."""
        models = self.weeks()
        stored = self.call_each(("HGET", keys.cells(week), cell) for week in models)
        return [
            CellWeek.from_counters(week, cell, model.thresholds, msgspec.msgpack.decode(packed))
            for (week, model), packed in zip(models.items(), stored, strict=True)
            if packed
        ]

    def coverage(self, week: str) -> dict[str, list[int]]:
        """For each source, the hours since 1970 in which it brought any post."""
        hours = defaultdict(list)
        for feed in self.call("SMEMBERS", keys.coverage(week)):
            hour, source = feed.decode().split(":", 1)
            hours[source].append(int(hour))
        return {source: sorted(hours[source]) for source in sorted(hours)}

    def dropped(self, week: str) -> set[int]:
        """The cells where an area of interest dropped posts."""
        return set(map(int, self.call("SMEMBERS", keys.dropped(week))))

    def evidence_of(self, posts: Sequence[int]) -> dict[int, Evidence]:
        """By key, for those of the posts that still have any."""
        kept = self.call("MGET", *(f"{keys.EVIDENCE}{key}" for key in posts)) if posts else []
        return {key: msgspec.json.decode(got, type=Evidence) for key, got in zip(posts, kept, strict=True) if got}


def signals_of(weeks: dict[str, ModelInfo]) -> list[str]:
    return list(dict.fromkeys(signal for model in weeks.values() for signal in model.thresholds))


@contextmanager
def open_store(data_dir: Path, url: str | None = None) -> Iterator[Store]:
    """The Redis server at `url`, or else the embedded one under `data_dir`."""
    with ExitStack() as stack:
        client = stack.enter_context(connect(url or stack.enter_context(embedded_server(data_dir / "store"))))
        store = Store(client, describe(url) if url else f"The store in {data_dir}")
        with reaching(store.place):
            wait_until_loaded(client)
        store.identity()  # refuses a format that this version cannot read
        yield store
