"""Runs the stages in one process."""

import threading
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from msgspec.structs import replace

from tocsin.agents.steps import Aggregate, Transform
from tocsin.errors import InputError
from tocsin.records import Batch, Unplaced, UnplacedPost


@dataclass(frozen=True)
class Pipeline:
    locate: Transform
    score: Transform
    aggregate: Aggregate
    _turn: threading.Lock = field(default_factory=threading.Lock)

    def store(self, batch: Batch) -> Counter[str]:
        """Returns once the store has the batch. Several collectors may call it; they take turns."""
        with self._turn:
            return self.aggregate(self.score(self.locate(batch)))

    def _unscored_only(self, batch: Batch) -> Batch:
        """Posts that are counted already skip the model. The store still sees their keys, and finds them duplicates."""
        fresh, keys_only = [], list(batch.unplaced)
        for post, held in zip(batch.placed, self.aggregate.writer.holds(batch.placed), strict=True):
            if held:
                keys_only.append(UnplacedPost(post.key, post.source, post.time_ms, Unplaced.UNKNOWN))
            else:
                fresh.append(post)
        return replace(batch, placed=fresh, unplaced=keys_only)

    def replay(self, batches: Iterable[Batch]) -> Iterator[Counter[str]]:
        """Yield each batch's tally once it is stored. The model works on one batch while the next is located."""
        pending: deque[Future[Batch]] = deque()

        def store_all_but(newest: int) -> Iterator[Counter[str]]:
            while len(pending) > newest:
                yield self.aggregate(pending.popleft().result())

        pool = ThreadPoolExecutor(1, "score")
        try:
            for batch in batches:
                pending.append(pool.submit(self.score, self._unscored_only(self.locate(batch))))
                yield from store_all_but(1)
            yield from store_all_but(0)
        except InputError:
            yield from store_all_but(0)  # what was read before a file failed is still good
            raise
        finally:
            pool.shutdown(cancel_futures=True)
