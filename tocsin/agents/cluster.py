"""Runs stages as faust agents. This is the only module that knows faust."""

import asyncio
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import faust

from tocsin.agents.failures import Quarantine, cause
from tocsin.agents.health import Health
from tocsin.agents.ledger import Ledger
from tocsin.batching import merged
from tocsin.errors import StageError, TocsinError, UnavailableError
from tocsin.records import Batch
from tocsin.streams import envelopes
from tocsin.streams.kafka.connection import Connection
from tocsin.streams.kafka.topics import INPUTS, Topics

_MAX_WAIT_S = 0.05
_TAKE_RECORDS = 64
_BUFFER_RECORDS = 256
_SHUTDOWN_S = 6


@dataclass(frozen=True)
class Work:
    """`deliver` processes a batch and returns only once the next topic, or the store, has the result."""

    deliver: Callable[[Batch], object]
    quarantine: Quarantine


def _app(connection: Connection, stage: str) -> Any:
    settings = connection.settings
    credentials = connection.tls and faust.SSLCredentials(connection.tls)
    if connection.password:
        credentials = faust.SASLCredentials(
            username=settings.kafka_username,
            password=connection.password,
            ssl_context=connection.tls,
            mechanism=settings.kafka_sasl_mechanism,
        )
    return faust.App(
        connection.group(stage),  # a group for each stage, so that one's rebalance does not pause the others
        broker=[f"kafka://{server}" for server in connection.servers],
        broker_credentials=credentials,
        datadir=settings.cache_dir / "faust",
        web_enabled=False,
        topic_allow_declare=False,
        topic_disable_leader=True,
        table_standby_replicas=0,
        consumer_auto_offset_reset="earliest",
        broker_session_timeout=settings.kafka_session_s,
        broker_heartbeat_interval=min(settings.kafka_session_s / 3, 1),
        broker_commit_interval=0.5,
        broker_max_poll_records=_TAKE_RECORDS,
        stream_buffer_maxsize=_BUFFER_RECORDS,
        stream_recovery_delay=0,
        # Work that is cut short is done again by its next owner, so a stalled stage need not hold up a rebalance.
        stream_wait_empty=False,
    )


def _within_budget(events: Sequence[Any]) -> Iterator[list[Any]]:
    """Small records share a micro-batch, up to the size of one full envelope."""
    group: list[Any] = []
    size = 0
    for event in events:
        size += (own := len(event.message.value or b""))
        if group and size > envelopes.MAX_BYTES:
            yield group
            group, size = [], own
        group.append(event)
    yield group


class _Agent:
    def __init__(self, connection: Connection, topics: Topics, work: Work) -> None:
        self.stage = work.quarantine.stage
        self.app = _app(connection, self.stage)
        self.idle = asyncio.Lock()
        self._work = work
        self._ledger = Ledger(self.stage, topics)
        self._failed: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        topic = self.app.topic(connection.topic(INPUTS[self.stage]), key_serializer="raw", value_serializer="raw")
        self.app.agent(topic, name=self.stage)(self._consume)

    def _batches(self, messages: Sequence[Any]) -> Iterator[Batch]:
        for message in messages:
            self._work.quarantine.patience(partial(self._ledger.admit, message.partition, message.offset))
            try:
                yield envelopes.decode(message.value or b"")
            except envelopes.UNREADABLE:
                self._work.quarantine.refuse(message.value or b"", "not a batch of posts")

    def _process(self, messages: Sequence[Any]) -> None:
        for batch in merged(self._batches(messages)):
            self._work.deliver(batch)

    async def _consume(self, stream: Any) -> None:
        try:
            async for events in stream.noack_take(_TAKE_RECORDS, within=_MAX_WAIT_S):
                for group in _within_budget(events):
                    # The order that loses nothing: process, hand on, and only then acknowledge.
                    async with self.idle:
                        await asyncio.to_thread(self._process, [event.message for event in group])
                        for event in group:
                            await stream.ack(event)
        except Exception as error:  # noqa: BLE001
            # faust would restart the agent without rewinding, and so skip the batch. End the process instead.
            self._failed.set_exception(error)
            await asyncio.Event().wait()

    async def _watch(self, health: Health) -> None:
        while not (self.app.crash_reason or self.app.should_stop):
            with suppress(UnavailableError):
                own = {part.partition for part in self.app.consumer.assignment()}
                if await asyncio.to_thread(self._ledger.progressed, own) and not self.app.rebalancing:
                    health.progress(self.stage)
            await asyncio.sleep(1)
        raise self.app.crash_reason or StageError(f"The {self.stage} stage's consumer ended. Start it again.")

    async def run(self, health: Health) -> None:
        """Returns only by raising."""
        try:
            await self.app.start()
            await asyncio.gather(self._failed, self._watch(health))
        except TocsinError:
            raise
        except Exception as error:  # noqa: BLE001
            raise StageError(
                f"The {self.stage} stage failed ({cause(error)}). Nothing is lost: start it again."
            ) from None

    async def finish(self) -> None:
        """Let the batch in hand end, commit, and leave the group so that another worker takes over at once."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self.idle.acquire(), _SHUTDOWN_S / 2)
        await self.app.stop()


async def _serve(
    connection: Connection, topics: Topics, works: Sequence[Work], health: Health, stop: threading.Event
) -> None:
    signalled = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, signalled.set)
    agents = [_Agent(connection, topics, work) for work in works]
    tasks = [asyncio.create_task(signalled.wait()), *(asyncio.create_task(agent.run(health)) for agent in agents)]
    done, running = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    stop.set()
    for task in running:
        task.cancel()
    await asyncio.wait([asyncio.create_task(agent.finish()) for agent in agents], timeout=_SHUTDOWN_S)
    for task in done:
        task.result()


def serve(connection: Connection, topics: Topics, works: Sequence[Work], health: Health, stop: threading.Event) -> None:
    """Until SIGTERM, Ctrl-C or a failure. A stalled stage's thread may outlive the call: end the process after it."""
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    loop.run_until_complete(_serve(connection, topics, works, health, stop))
