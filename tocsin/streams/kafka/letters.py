"""Dead letters in a topic. A consumer group's offset marks those already requeued."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import Any

import msgspec
from kafka import KafkaConsumer, OffsetAndMetadata, TopicPartition

from tocsin.streams.dead_letters import DeadLetter
from tocsin.streams.kafka.connection import Connection
from tocsin.streams.kafka.publisher import Publisher
from tocsin.streams.kafka.topics import DEAD, MAX_RECORD_BYTES, Topics


class TopicLetters:
    def __init__(self, connection: Connection, topics: Topics, publisher: Publisher) -> None:
        self._connection = connection
        self._topics = topics
        self._publisher = publisher

    def put(self, letter: DeadLetter) -> None:
        # Only a stranger's record can be this large, and its letter must still fit.
        fitting = msgspec.structs.replace(letter, payload=letter.payload[: MAX_RECORD_BYTES - 4096])
        self._publisher.send(DEAD, [msgspec.msgpack.encode(fitting)])

    def _read(self) -> Iterator[tuple[DeadLetter, Callable[[], Any]]]:
        """Each pending letter, with the call that marks it as requeued."""
        options = {**self._connection.options(), "group_id": self._connection.group(DEAD), "enable_auto_commit": False}
        positions = self._topics.positions(DEAD)
        with self._connection.reaching(), closing(KafkaConsumer(**options, auto_offset_reset="earliest")) as consumer:
            for number, position in positions.items():
                consumer.assign([part := TopicPartition(self._connection.topic(DEAD), number)])
                consumer.seek(part, position.next)
                while consumer.position(part, timeout_ms=10_000) < position.end:
                    for record in consumer.poll(1000).get(part, []):
                        if record.offset < position.end:
                            done = {part: OffsetAndMetadata(record.offset + 1, "", -1)}
                            letter = msgspec.msgpack.decode(record.value, type=DeadLetter)
                            yield letter, partial(consumer.commit, done, timeout_ms=10_000)

    def pending(self) -> Iterator[DeadLetter]:
        return (letter for letter, _ in self._read())

    def requeue(self, send: Callable[[bytes], object]) -> int:
        sent = 0
        for letter, mark_done in self._read():
            send(letter.payload)
            with self._connection.reaching():
                mark_done()
            sent += 1
        return sent
