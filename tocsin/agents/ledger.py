"""One stage's place in its topic, checked against the broker rather than taken from faust."""

import logging
from collections.abc import Collection

from tocsin.agents import metrics
from tocsin.errors import StageError
from tocsin.streams.kafka.topics import Topics

log = logging.getLogger(__name__)


class Ledger:
    def __init__(self, stage: str, topics: Topics) -> None:
        self._stage = stage
        self._topics = topics
        self._next: dict[int, int] = {}
        self._committed: dict[int, int] = {}

    def admit(self, partition: int, offset: int) -> None:
        """Refuse to go past a record that nobody processed.

        faust drops what it has buffered at a rebalance, and takes any gap in offsets for a compacted topic's, which
        it then commits as done.
        """
        expected = self._next.get(partition, 0)
        if offset > expected:
            position = self._topics.positions(self._stage)[partition]
            expected = max(expected, position.committed)
            if offset > max(expected, position.first):
                raise StageError(
                    f"The {self._stage} stage was handed offset {offset} of partition {partition} before offset "
                    f"{expected}. Nothing is lost: start it again."
                )
            if offset > expected:
                metrics.EXPIRED.labels(self._stage).inc(offset - expected)
                log.error(
                    "%s records expired before the %s stage read them. They are lost.", offset - expected, self._stage
                )
        self._next[partition] = max(expected, offset + 1)

    def progressed(self, own: Collection[int]) -> bool:
        """Whether this worker's partitions (or, with none, all) are caught up or moved since the last call."""
        positions = self._topics.positions(self._stage)
        metrics.LAG.labels(self._stage).set(sum(position.lag for position in positions.values()))
        watched = {number: position for number, position in positions.items() if number in own or not own}
        moved = any(at.committed > self._committed.get(number, at.committed) for number, at in watched.items())
        self._committed = {number: position.committed for number, position in positions.items()}
        return moved or not any(position.lag for position in watched.values())
