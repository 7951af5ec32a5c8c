"""Runs the stages in one process."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from tocsin.agents.stages import aggregate, locate, score
from tocsin.errors import InputError
from tocsin.geo.locator import Locator
from tocsin.model.scorer import Scorer
from tocsin.records import PlacedPost, Post, ScoredPost, Unplaced, UnplacedPost
from tocsin.store.writer import Writer
from tocsin.streams.hashing import Hasher


@dataclass(frozen=True)
class Pipeline:
    locator: Locator
    scorer: Scorer
    hasher: Hasher
    writer: Writer

    def _locate(self, batch: Sequence[Post]) -> tuple[list[PlacedPost], list[UnplacedPost]]:
        placed, unplaced = locate(batch, self.locator, self.writer.grid)
        fresh = []
        for post, held in zip(placed, self.writer.holds(placed), strict=True):
            if held:
                # It skips the model. The store still sees its key, and so finds it a duplicate.
                unplaced.append(UnplacedPost(post.key, post.source, post.time_ms, Unplaced.UNKNOWN))
            else:
                fresh.append(post)
        return fresh, unplaced

    def run(self, batches: Iterable[Sequence[Post]]) -> Iterator[Counter[str]]:
        """Yield each batch's tally once it is stored. The model works on one batch while the next is located."""
        pending: deque[tuple[Future[list[ScoredPost]], list[UnplacedPost]]] = deque()

        def store_all_but(newest: int) -> Iterator[Counter[str]]:
            while len(pending) > newest:
                scoring, unplaced = pending.popleft()
                yield aggregate(scoring.result(), unplaced, self.writer)

        with ThreadPoolExecutor(1, "score") as pool:
            try:
                for batch in batches:
                    placed, unplaced = self._locate(batch)
                    pending.append((pool.submit(score, placed, self.scorer, self.hasher), unplaced))
                    yield from store_all_but(1)
            except InputError:
                yield from store_all_but(0)  # what was read before a file failed is still good
                raise
            yield from store_all_but(0)
