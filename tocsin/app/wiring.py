"""Puts stages together from their parts, for either runner."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from tocsin.agents import stages
from tocsin.agents.embedded import Pipeline
from tocsin.agents.failures import Patience, Quarantine
from tocsin.agents.steps import Aggregate, Transform
from tocsin.app import parts
from tocsin.geo.grid import Grid
from tocsin.model.scorer import Scorer
from tocsin.records import Batch
from tocsin.settings import Settings
from tocsin.store.identity import Kind
from tocsin.store.store import Store
from tocsin.store.writer import Writer
from tocsin.streams import envelopes
from tocsin.streams.dead_letters import DeadLetters, FolderLetters

if TYPE_CHECKING:
    from tocsin.streams.kafka.connection import Connection
    from tocsin.streams.kafka.publisher import Publisher
    from tocsin.streams.kafka.topics import Topics

STARTING = Patience(20)
"""For a service that starts while Redis or Kafka is restarting. A wrong address still ends it soon."""


def claim(settings: Settings, store: Store, kind: Kind = Kind.REAL) -> Writer:
    """Check that this process may write. In a cluster the grid is a setting, as locate workers never see the store."""
    grid = parts.chosen_grid(settings) or (Grid() if settings.kafka else None)
    return store.writer(parts.hasher(settings).fingerprint(), kind, grid)


@contextmanager
def service_store(settings: Settings) -> Iterator[tuple[Store, Writer]]:
    """The store, claimed, for a command that goes on running."""
    with ExitStack() as stack:
        store = STARTING(lambda: stack.enter_context(parts.store(settings)))
        yield store, STARTING(partial(claim, settings, store))


@dataclass(frozen=True)
class Stages:
    settings: Settings
    letters: DeadLetters
    patience: Patience = field(default_factory=Patience)

    def _quarantine(self, stage: str, works_on: str) -> Quarantine:
        return Quarantine(stage, works_on, self.letters, self.settings.dead_letter_run, self.patience)

    def locate(self, grid: Grid) -> Transform:
        area = parts.area(self.settings)
        stage = partial(stages.locate, locator=parts.locator(self.settings, area), grid=grid, area=area)
        return Transform(stage, self._quarantine("locate", "posts"))

    def score(self, scorer: Scorer) -> Transform:
        stage = partial(stages.score, scorer=scorer, hasher=parts.hasher(self.settings))
        return Transform(stage, self._quarantine("score", "placed"))

    def aggregate(self, writer: Writer) -> Aggregate:
        return Aggregate(writer, self._quarantine("aggregate", "scored"), self.patience)


def pipeline(settings: Settings, writer: Writer, scorer: Scorer, patience: Patience) -> Pipeline:
    made = Stages(settings, FolderLetters(settings.data_dir), patience)
    return Pipeline(made.locate(writer.grid), made.score(scorer), made.aggregate(writer))


@dataclass(frozen=True)
class Cluster:
    connection: Connection
    topics: Topics
    publisher: Publisher
    letters: DeadLetters

    def publish(self, batch: Batch) -> None:
        """To the first stage."""
        self.publisher.send("posts", map(envelopes.encode, envelopes.split(batch)))


@contextmanager
def cluster(settings: Settings, patience: Patience) -> Iterator[Cluster]:
    """Reach Kafka, and create whichever topics are missing."""
    from tocsin.streams.kafka.connection import Connection
    from tocsin.streams.kafka.letters import TopicLetters
    from tocsin.streams.kafka.publisher import Publisher
    from tocsin.streams.kafka.topics import Topics

    connection = Connection(settings)
    with closing(Topics(connection)) as topics, closing(Publisher(connection)) as publisher:
        patience(topics.create)
        yield Cluster(connection, topics, publisher, TopicLetters(connection, topics, publisher))
