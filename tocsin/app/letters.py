"""Listing and requeuing dead letters, in either mode."""

from collections.abc import Iterator
from contextlib import contextmanager

from tocsin.agents.failures import Patience
from tocsin.app import parts, wiring
from tocsin.batching import records
from tocsin.settings import Settings
from tocsin.streams import envelopes
from tocsin.streams.dead_letters import DeadLetter, DeadLetters, FolderLetters


@contextmanager
def open_letters(settings: Settings) -> Iterator[DeadLetters]:
    if settings.kafka:
        with wiring.cluster(settings, Patience()) as cluster:
            yield cluster.letters
    else:
        yield FolderLetters(settings.data_dir)


def post_key(letter: DeadLetter) -> str | None:
    try:
        return str(records(envelopes.decode(letter.payload))[0].key)
    except envelopes.UNREADABLE:
        return None


def requeue(settings: Settings) -> int:
    """Start each letter again from the first stage. One that still fails becomes a new letter."""
    if settings.kafka:
        with wiring.cluster(settings, Patience()) as cluster:
            return cluster.letters.requeue(lambda payload: cluster.publisher.send("posts", [payload]))
    with parts.store(settings) as store:
        pipeline = wiring.pipeline(settings, wiring.claim(settings, store), parts.scorer(settings), Patience())
        return FolderLetters(settings.data_dir).requeue(lambda payload: pipeline.store(envelopes.decode(payload)))
