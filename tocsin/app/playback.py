"""Plays the exercise's script into the pipeline, and moves the store's clock behind it."""

import threading
from bisect import bisect_left
from collections import Counter
from datetime import datetime, timedelta

from tocsin.agents import metrics
from tocsin.agents.embedded import Pipeline
from tocsin.app.replay import OnProgress
from tocsin.app.scenario import Row, Script
from tocsin.batching import batched, holding
from tocsin.records import Batch, Clues
from tocsin.store import clock, watch
from tocsin.store.feeds import Feed, save_feed
from tocsin.store.store import Store
from tocsin.streams.hashing import Hasher
from tocsin.streams.items import Entry
from tocsin.weeks import now_ms

_STEP_S = 0.5
_BATCH_POSTS = 2048


def _ms(when: datetime) -> int:
    return round(when.timestamp() * 1000)


def _entry(row: Row) -> Entry:
    time_ms, clues = _ms(datetime.fromisoformat(row["time"])), Clues(lang=row["lang"])
    return Entry(source=row["feed"], id=row["id"], time_ms=time_ms, author=row["author"], text=row["text"], clues=clues)


class Playback:
    def __init__(self, script: Script, pipeline: Pipeline, store: Store, hasher: Hasher) -> None:
        self.script = script
        self.tally: Counter[str] = Counter()
        self._posts = [_entry(row).post(hasher) for row in script.posts]
        self._played = 0
        self._last_post_ms: dict[str, int] = {}
        self._pipeline = pipeline
        self._store = store
        self._fingerprint = hasher.fingerprint()

    def _advance(self, until: datetime, on_progress: OnProgress = lambda *_: None) -> None:
        end = bisect_left(self._posts, _ms(until), key=lambda post: post.time_ms)
        for posts in batched(self._posts[self._played : end], _BATCH_POSTS):
            self.tally += self._pipeline.store(
                holding(Batch(key_fingerprint=self._fingerprint, collected_ms=now_ms()), posts)
            )
            self._played += len(posts)
            self._last_post_ms |= {post.source: post.time_ms for post in posts}
            for source, count in Counter(post.source for post in posts).items():
                metrics.COLLECTED.labels(source, "post").inc(count)
            on_progress(self._played, self._played / end)
        for feed in self.script.feeds:
            if not self.script.is_down(feed, until):
                save_feed(self._store, feed, Feed(None, _ms(until), self._last_post_ms.get(feed)))
        # Last, or the detector could close an hour whose posts are still on their way.
        clock.set_exercise_time(self._store, _ms(until))

    def skip_to(self, until: datetime, on_progress: OnProgress) -> None:
        """Store all before that time at once, as history."""
        watch.mark_replayed(self._store, _ms(until))
        self._advance(until, on_progress)

    def play(self, speed: float, stop: threading.Event) -> bool:
        """The story, up to that many times as fast as life. False if it was stopped."""
        now = self.script.opens
        while now < self.script.ends:
            if stop.wait(_STEP_S):
                return False
            now = min(now + timedelta(seconds=_STEP_S * speed), self.script.ends)
            self._advance(now)
        return True
