"""The stages as both runners call them: measured, with bad records set aside and outages waited out."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tocsin.agents import metrics
from tocsin.agents.failures import Patience, Quarantine
from tocsin.batching import post_count
from tocsin.records import Batch, Outcome
from tocsin.store.writer import Writer
from tocsin.weeks import now_ms

log = logging.getLogger(__name__)


@contextmanager
def _measured(stage: str, batch: Batch) -> Iterator[None]:
    with metrics.STAGE_SECONDS.labels(stage).time():
        yield
    metrics.POSTS.labels(stage).inc(post_count(batch))
    metrics.BATCH_POSTS.labels(stage).observe(post_count(batch))


@dataclass(frozen=True)
class Transform:
    """The locate or the score stage."""

    stage: Callable[[Batch], Batch]
    quarantine: Quarantine

    def __call__(self, batch: Batch) -> Batch:
        with _measured(self.quarantine.stage, batch):
            result = self.quarantine.call(self.stage, batch)
        metrics.PLACED.inc(max(len(result.placed) - len(batch.placed), 0))
        return result


@dataclass(frozen=True)
class Aggregate:
    """Adds a batch to the store, and tallies what became of its posts."""

    writer: Writer
    quarantine: Quarantine
    patience: Patience

    def __call__(self, batch: Batch) -> Counter[str]:
        with _measured(self.quarantine.stage, batch):
            write = self.quarantine.call(self.writer.prepare, batch)
            tally = self.patience(lambda: self.writer.apply(write))
        metrics.LATENCY.observe((now_ms() - batch.collected_ms) / 1000)
        for outcome, posts in tally.items():
            metrics.OUTCOMES.labels(outcome).inc(posts)
        for refusal in (Outcome.SEALED, Outcome.OTHER_MODEL):
            if tally[refusal] and not batch.replayed:
                log.warning("Refused %s late posts: %s.", tally[refusal], refusal)
        return tally
