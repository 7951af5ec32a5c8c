"""Writing records that every in-sync replica has before the call returns."""

import threading
from collections.abc import Iterable
from typing import Any

from kafka import KafkaProducer, errors

from tocsin.streams.kafka.connection import Connection
from tocsin.streams.kafka.topics import MAX_RECORD_BYTES

_DELIVERY_S = 15


class Publisher:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._producer: Any = None
        self._turn = threading.Lock()

    def send(self, topic: str, values: Iterable[bytes]) -> None:
        """After `UnavailableError`, some may have arrived. Sending them again is safe, as the store counts once."""
        with self._turn, self._connection.reaching():
            self._producer = self._producer or KafkaProducer(
                **self._connection.options(),
                acks="all",
                enable_idempotence=False,
                allow_auto_create_topics=False,
                max_request_size=MAX_RECORD_BYTES,
                max_block_ms=5000,
                delivery_timeout_ms=_DELIVERY_S * 1000,
                metrics_enabled=False,
            )
            try:
                for delivery in [self._producer.send(self._connection.topic(topic), value) for value in values]:
                    delivery.get(_DELIVERY_S + 1)
            except errors.KafkaError:
                self.close()
                raise

    def close(self) -> None:
        if producer := self._producer:
            self._producer = None
            producer.close(timeout=0)
