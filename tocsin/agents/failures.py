"""What happens when a step fails: an outage is waited out, a bad record is set aside, and a run of them stops all."""

import logging
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from tocsin.agents import metrics
from tocsin.batching import Record, holding, post_count, records
from tocsin.errors import StageError, UnavailableError
from tocsin.records import Batch
from tocsin.streams import envelopes
from tocsin.streams.dead_letters import DeadLetter, DeadLetters
from tocsin.weeks import now_ms

T = TypeVar("T")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Patience:
    """Repeats a step while Redis or Kafka is away, for at most `for_s` and until `stop`."""

    for_s: float = 0
    stop: threading.Event = field(default_factory=threading.Event)

    def __call__(self, step: Callable[[], T]) -> T:
        pause_s, logged, deadline = 0.1, None, time.monotonic() + self.for_s
        while True:
            try:
                result = step()
            except UnavailableError as error:
                if time.monotonic() >= deadline or self.stop.wait(pause_s):
                    raise
                if logged is None or time.monotonic() - logged > 60:
                    log.warning("%s Trying again; nothing is acknowledged meanwhile.", error)
                    logged = time.monotonic()
                pause_s = min(2 * pause_s, 2)
            else:
                if logged is not None:
                    log.info("The connection is back.")
                return result


def cause(error: BaseException) -> str:
    """The error's kind and origin, without its message, which may quote a post."""
    frames = traceback.extract_tb(error.__traceback__)
    origin = f" at {Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
    return f"{type(error).__name__}{origin}"


@dataclass(frozen=True)
class _Failure:
    reason: str


@dataclass
class Quarantine:
    """Runs one stage's pure step, sending to dead letters only the records that fail again by themselves."""

    stage: str
    works_on: str
    """The list of a batch that the stage processes. Only success on that ends a run of failures."""
    letters: DeadLetters
    max_run: int
    patience: Patience
    _run: int = 0

    def call(self, step: Callable[[Batch], T], batch: Batch) -> T:
        if not isinstance(result := self._attempt(step, batch), _Failure):
            return result
        log.warning("The %s stage failed on a batch (%s). Looking for the cause.", self.stage, result.reason)
        alone = replace(batch, receipt=None, dead=0)
        culprits = self._culprits(step, alone, records(batch))
        bad = {id(record) for record, _ in culprits}
        rest = holding(batch, (record for record in records(batch) if id(record) not in bad))
        result = self._attempt(step, replace(rest, dead=batch.dead + post_count(batch) - post_count(rest)))
        if isinstance(result, _Failure):
            raise self._stopped("it fails whatever the posts", result.reason)
        for record, reason in culprits:
            self._put(envelopes.encode(holding(alone, [record])), reason)
        return result

    def refuse(self, payload: bytes, reason: str) -> None:
        """Set aside bytes that are no batch for this stage."""
        self._count_failure(reason)
        self._put(payload, reason)

    def end_run(self) -> None:
        self._run = 0

    def _attempt(self, step: Callable[[Batch], T], batch: Batch) -> T | _Failure:
        try:
            result = self.patience(lambda: step(batch))
        except UnavailableError:
            raise  # an outage is no record's fault
        except Exception as error:  # noqa: BLE001
            return _Failure(cause(error))
        if getattr(batch, self.works_on):
            self.end_run()
        return result

    def _culprits(self, step: Callable[[Batch], T], batch: Batch, suspects: list[Record]) -> list[tuple[Record, str]]:
        if not isinstance(result := self._attempt(step, holding(batch, suspects)), _Failure):
            return []
        if len(suspects) > 1:
            middle = len(suspects) // 2
            return self._culprits(step, batch, suspects[:middle]) + self._culprits(step, batch, suspects[middle:])
        self._count_failure(result.reason)
        return [(record, result.reason) for record in suspects]

    def _count_failure(self, reason: str) -> None:
        self._run += 1
        if self._run > self.max_run:
            raise self._stopped(f"more than {self.max_run} records in a row failed", reason)

    def _stopped(self, why: str, reason: str) -> StageError:
        return StageError(
            f"The {self.stage} stage stopped because {why} ({reason}). Its batch is not acknowledged. "
            "Run `tocsin doctor`; if the records really are bad, raise TOCSIN_DEAD_LETTER_RUN."
        )

    def _put(self, payload: bytes, reason: str) -> None:
        self.patience(lambda: self.letters.put(DeadLetter(now_ms(), self.stage, reason, payload)))
        metrics.DEAD_LETTERS.labels(self.stage).inc()
        log.warning("The %s stage set a record aside (%s). See `tocsin dead-letters list`.", self.stage, reason)
