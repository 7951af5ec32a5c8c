"""Creating the topics, and seeing how far each stage has read."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from kafka import KafkaAdminClient, TopicPartition, errors
from kafka.admin import ConfigResource, ConfigResourceType, OffsetSpec

from tocsin.streams.dead_letters import KEEP_MS
from tocsin.streams.kafka.connection import Connection
from tocsin.weeks import HOUR_MS

INPUTS = {"locate": "posts", "score": "placed", "aggregate": "scored"}
"""The topic that each stage reads."""
DEAD = "dead"
MAX_RECORD_BYTES = 8 << 20

_CONFIG = {
    "cleanup.policy": "delete",
    "retention.ms": str(KEEP_MS),
    # Kafka deletes whole segments, and by default keeps one open for a week.
    "segment.ms": str(HOUR_MS),
    "max.message.bytes": str(MAX_RECORD_BYTES),
}


@dataclass(frozen=True)
class Position:
    """Offsets in one partition."""

    first: int
    committed: int
    end: int

    @property
    def next(self) -> int:
        return max(self.first, self.committed)

    @property
    def lag(self) -> int:
        return max(self.end - self.next, 0)


class Topics:
    """Safe to share between threads. Each method may raise `UnavailableError`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._client: Any = None
        self._turn = threading.Lock()

    @contextmanager
    def _admin(self) -> Iterator[Any]:
        with self._turn, self._connection.reaching():
            self._client = self._client or KafkaAdminClient(**self._connection.options())
            try:
                yield self._client
            except errors.KafkaError:
                self.close()  # it may be holding on to a coordinator that is gone
                raise

    def close(self) -> None:
        if client := self._client:
            self._client = None
            client.close()

    def _names(self) -> list[str]:
        return [self._connection.topic(name) for name in (*INPUTS.values(), DEAD)]

    def create(self) -> None:
        """Left to faust or the broker, a topic would get one partition and a week's retention."""
        settings = self._connection.settings
        with self._admin() as admin:
            for name in set(self._names()) - set(admin.list_topics()):
                partitions = 1 if name == self._connection.topic(DEAD) else settings.kafka_partitions
                options = {"num_partitions": partitions, "replication_factor": settings.kafka_replicas or -1}
                with suppress(errors.TopicAlreadyExistsError):
                    admin.create_topics({name: {**options, "configs": _CONFIG}})
            admin.wait_for_topics(self._names())

    def misconfigured(self) -> list[str]:
        """Settings of existing topics that break the 72-hour promise or refuse large posts."""
        with self._admin() as admin:
            wanted = [ConfigResource(ConfigResourceType.TOPIC, name, dict(_CONFIG)) for name in self._names()]
            topics = admin.describe_configs(wanted, config_filter="all")["topic"]
        return [
            f"{topic} has {key}={config[key]['value']}, not {value}"
            for topic, config in topics.items()
            for key, value in _CONFIG.items()
            if config[key]["value"] != value
        ]

    def positions(self, reader: str) -> dict[int, Position]:
        """By partition, for a stage or for `DEAD`."""
        topic, group = self._connection.topic(INPUTS.get(reader, reader)), self._connection.group(reader)
        with self._admin() as admin:
            (described,) = admin.describe_topics([topic])
            parts = [TopicPartition(topic, part["partition_index"]) for part in described["partitions"]]
            committed = admin.list_group_offsets({group: parts})[group]
            first, end = (
                admin.list_partition_offsets(dict.fromkeys(parts, spec))
                for spec in (OffsetSpec.EARLIEST, OffsetSpec.LATEST)
            )
        return {
            part.partition: Position(
                first[part].offset, max(committed[part].offset, 0) if part in committed else 0, end[part].offset
            )
            for part in parts
        }

    def lag(self, reader: str) -> int:
        return sum(position.lag for position in self.positions(reader).values())

    def workers(self, stage: str) -> int:
        group = self._connection.group(stage)
        with self._admin() as admin, suppress(errors.GroupIdNotFoundError):
            return len(admin.describe_groups([group])[group]["members"])
        return 0
