"""Invented feeds, written to a real store as the aggregate stage would write them."""

import random
import string
from itertools import count

from tests.support import imprint, ms, write
from tocsin.alerts import scan
from tocsin.alerts.policy import Policy, topics
from tocsin.geo.grid import Grid
from tocsin.records import Basis, ModelInfo, ScoredPost, Unplaced, UnplacedPost
from tocsin.settings import load_settings
from tocsin.weeks import HOUR_MS

MODEL = ModelInfo("test", "1" * 16, dict.fromkeys(("violence", "airstrike", "threat", "hate"), 0.5))
START = ms("2024-01-01T00:00") // HOUR_MS
DAY = 24
TOWN, OTHER_TOWN = Grid().cell(36.21, 37.16), Grid().cell(49.99, 36.23)


def policy(**settings):
    return Policy(topics(load_settings(**settings)), lambda lat, lon: (f"Near {lat:.0f}N", "XX"))


def at(hour, minutes=0):
    return (START + hour) * HOUR_MS + minutes * 60_000


class Feed:
    """Hours count from `START`. Nothing reaches the store before `flush`."""

    def __init__(self, store, model=MODEL, key="key"):
        self.store, self.model, self.key, self.rng = store, model, key, random.Random(0)
        self._keys, self._posts, self._unplaced = count(1), [], []

    def text(self):
        return " ".join("".join(self.rng.choices(string.ascii_lowercase, k=7)) for _ in range(12))

    def chatter(self, first, stop, hourly=5, source="x"):
        for hour in range(first, stop):
            self._unplaced += [
                UnplacedPost(next(self._keys), source, at(hour), Unplaced.UNKNOWN) for _ in range(hourly)
            ]
        return self

    def post(self, hour, posts=1, cell=TOWN, signals=("violence",), minute=None, source="x", **same):
        """Each has its own author and text, unless `author` or `text` is given. `score` is 0.9 unless given."""
        scores = tuple(same.get("score", 0.9) if signal in signals else 0.1 for signal in self.model.thresholds)
        for _ in range(posts):
            key, text = next(self._keys), same.get("text") or self.text()
            time_ms = at(hour, self.rng.randrange(50) if minute is None else minute)
            content = {"evidence": text, "imprint": imprint(text)} if signals else {}
            author = same.get("author", 10**6 + key)
            self._posts.append(
                ScoredPost(key, source, time_ms, author, hash(text), cell, Basis.TEXT, scores, **content)
            )
        return self

    def steady(self, first, stop, daily, **how):
        for _ in range(round(daily * (stop - first) / DAY)):
            self.post(self.rng.randrange(first, stop), **how)
        return self

    def flush(self):
        writer = self.store.writer(self.key)
        write(writer, self._posts, self._unplaced, self.model, replayed=False, key_fingerprint=self.key)
        self._posts, self._unplaced = [], []
        return self

    def span(self):
        return scan.span(self.flush().store, at(10**5))

    def incidents(self, **settings):
        return scan.detect(self.store, policy(**settings), self.span())

    def changes(self, **settings):
        """The hour that each was made in, and the change."""
        steps = scan.steps(self.store, policy(**settings), self.span())
        return [(incident.updated_ms // HOUR_MS - START - 1, change) for incident, change in steps if change]
