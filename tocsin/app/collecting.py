"""Carries a live source's posts to a sink, and moves its cursor only after them."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from functools import partial

from msgspec.structs import replace

from tocsin.agents import metrics
from tocsin.agents.failures import Patience
from tocsin.agents.health import Health
from tocsin.app import parts
from tocsin.batching import holding
from tocsin.errors import RowError, StageError, UnavailableError
from tocsin.records import Batch
from tocsin.settings import Settings
from tocsin.store.feeds import Feed, feeds, save_feed
from tocsin.store.store import Store
from tocsin.store.upkeep import oldest_open_week
from tocsin.streams.collectors.base import Chunk, Collector
from tocsin.streams.collectors.file import FileCollector
from tocsin.streams.intake import anonymised, untimely
from tocsin.streams.items import Entry, Item
from tocsin.streams.rejects import Rejects, expire_rejects
from tocsin.tables import BadRow
from tocsin.weeks import HOUR_MS, now_ms

Sink = Callable[[Batch], object]
"""Returns only once the batch is durable."""

_MAX_RUN = 1000
_CURSOR_RETRY_S = 10
_LONGEST_CATCH_UP_MS = 36 * HOUR_MS

log = logging.getLogger(__name__)


class _Refusals:
    """Payloads that cannot be used. They still hold names, so they stay on the collector's own disk, for 72 hours."""

    def __init__(self, settings: Settings, feed: str) -> None:
        self._data_dir = settings.data_dir
        self._feed = feed
        self._open()

    def _open(self) -> None:
        expire_rejects(self._data_dir)
        self._hour, self._rejects = now_ms() // HOUR_MS, Rejects(self._data_dir, live=True)

    def add(self, number: int, raw: str, error: RowError) -> None:
        self._rejects.add(self._feed, BadRow(number, None, raw, error))

    def turn_over(self) -> None:
        if now_ms() // HOUR_MS != self._hour:
            self.close()
            self._open()

    def close(self) -> None:
        self._rejects.close()


class Feeder:
    def __init__(self, collector: Collector, sink: Sink, store: Store, settings: Settings, health: Health) -> None:
        self._collector = collector
        self._sink = sink
        self._store = store
        self._settings = settings
        self._health = health
        self._hasher = parts.hasher(settings)
        self._refusals = _Refusals(settings, collector.name)
        self._read = self._refused_in_a_row = self._unreadable_in_a_row = 0
        self._save_at = 0.0
        health.expect(collector.name)

    def _usable(self, chunk: Chunk, now: int) -> list[Item]:
        oldest = oldest_open_week(now, self._settings.seal_after_days)
        refused = [(bad.raw, RowError(bad.reason, bad.detail)) for bad in chunk.bad]
        items = []
        for item in chunk.items:
            if error := untimely(item, now, oldest):
                refused.append(("", error))  # it is no mystery, so nothing of the post needs keeping
            else:
                items.append(item)
        self._refusals.turn_over()
        for number, (raw, error) in enumerate(refused, self._read + 1):
            self._refusals.add(number, raw, error)
        self._read += len(items) + len(refused)
        metrics.COLLECTED.labels(self._collector.source, "rejected").inc(len(refused))
        if any(isinstance(item, Entry) for item in items):
            self._refused_in_a_row = self._unreadable_in_a_row = 0
        else:
            self._refused_in_a_row += len(refused)
            self._unreadable_in_a_row += len(chunk.bad)
        # The format has probably changed. Stopping keeps the cursor, so the posts can be fetched again after a fix.
        if self._unreadable_in_a_row >= _MAX_RUN:
            raise StageError(
                f"{self._collector.name} stopped: it cannot read its last {_MAX_RUN:,} records. See above."
            )
        return items

    def _save(self, feed: Feed) -> None:
        """A stale cursor costs only repeats, while waiting for Redis could cost posts that no service sends again."""
        if time.monotonic() >= self._save_at:
            try:
                save_feed(self._store, self._collector.name, feed)
            except UnavailableError as error:
                if not self._settings.redis:
                    raise  # an embedded server does not come back by itself
                log.warning("%s Collecting goes on, and the cursor is saved later.", error)
                self._save_at = time.monotonic() + _CURSOR_RETRY_S

    def _covers_from(self, feed: Feed) -> int:
        """The hour since which the source was watched, or can be caught up with. An operator's file is believed."""
        if isinstance(self._collector, FileCollector):
            return 0
        return max(feed.heard_ms or now_ms(), now_ms() - _LONGEST_CATCH_UP_MS) // HOUR_MS * HOUR_MS

    def run(self, stop: threading.Event, patience: Patience) -> None:
        collector = self._collector
        feed = patience(partial(feeds, self._store)).get(collector.name, Feed())
        log.info("Collecting from %s%s.", collector.name, ", from its stored cursor" if feed.cursor else "")
        header = Batch(
            key_fingerprint=self._hasher.fingerprint(), collected_ms=0, covers_from_ms=self._covers_from(feed)
        )
        with closing(self._refusals):
            for chunk in collector.read(feed.cursor, stop):
                now = now_ms()
                skipped: Counter[str] = Counter()
                records = anonymised(self._usable(chunk, now), self._hasher, skipped)
                batch = holding(replace(header, collected_ms=now), records)
                if batch.posts or batch.deletions:
                    patience(partial(self._sink, batch))
                feed = Feed(chunk.cursor or feed.cursor, now, now if batch.posts else feed.post_ms)
                self._save(feed)
                if self._refused_in_a_row < _MAX_RUN:
                    self._health.progress(collector.name)
                metrics.COLLECTED.labels(collector.source, "post").inc(len(batch.posts))
                metrics.COLLECTED.labels(collector.source, "skipped").inc(skipped.total())
