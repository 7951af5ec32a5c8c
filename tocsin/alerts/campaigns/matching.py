"""Pairs of posts that are close in time and share their content."""

from collections.abc import Sequence
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from tocsin.alerts.copies import BANDS, similarity
from tocsin.records import SKETCH_SLOTS
from tocsin.store.traces import Trace

Indexes = NDArray[np.int64]
Pairs = tuple[Indexes, Indexes]
"""Positions of earlier posts, and of the later ones that they match."""

MIN_SHARED = 8
"""Features, of which a word has one or two. Greetings and condolences have fewer."""
MIN_SIMILARITY = 0.5
SHORT_SHARED, SHORT_SIMILARITY = 10, 0.75
"""Two witnesses can have half of a few words in common, so texts that share fewer features must be more alike."""

# Matches are transitive, so a post needs to find only one of its copies, and a flood of them costs no more for each.
_LOOK_BACK = 3
_PAIRS_AT_ONCE = 1 << 12


class Shared(StrEnum):
    """What the posts of a campaign have in common."""

    TEXT = "text"
    LINK = "link"
    HASHTAGS = "hashtags"


def _neighbours(values: NDArray[np.generic], times: Indexes, window_ms: int, look_back: int) -> Pairs:
    """Each item with the last few before it that have its value."""
    order = np.argsort(values, kind="stable")
    earlier = np.concatenate([order[:-back] for back in range(1, look_back + 1)])
    later = np.concatenate([order[back:] for back in range(1, look_back + 1)])
    near = (values[earlier] == values[later]) & (times[later] - times[earlier] <= window_ms)
    return earlier[near], later[near]


def _same(held: Sequence[tuple[int, int]], times: Indexes, window_ms: int) -> Pairs:
    posts, hashes = np.array(held, np.int64).reshape(-1, 2).T
    earlier, later = _neighbours(hashes, times[posts], window_ms, 1)
    return posts[earlier], posts[later]


def _alike(one: NDArray[np.uint8], other: NDArray[np.uint8]) -> NDArray[np.bool_]:
    unequal = one[:, :-1] ^ other[:, :-1]
    equal = (unequal < 16).view(np.uint8) + (unequal & 15 == 0)
    share = similarity(equal.sum(1, np.uint8).astype(np.float64))
    shared = share * (one[:, -1].astype(float) + other[:, -1]) / (1 + share)
    needed = np.where(shared < SHORT_SHARED, SHORT_SIMILARITY, MIN_SIMILARITY)
    return np.asarray((shared >= MIN_SHARED) & (share >= needed))


def _similar(posts: Sequence[Trace], times: Indexes, window_ms: int, fresh: int) -> Pairs:
    sketches = [post.imprint.sketch for post in posts]
    long = np.flatnonzero([bool(sketch) and sketch[-1] >= MIN_SHARED for sketch in sketches])
    rows = np.frombuffer(b"".join(sketches[at] for at in long), np.uint8).reshape(-1, SKETCH_SLOTS // 2 + 1)
    bands, times = rows[:, :-1].copy().view(np.uint16).T.copy(), times[long]
    candidates = (_neighbours(bands[band], times, window_ms, _LOOK_BACK) for band in range(BANDS))
    pairs = np.sort(np.concatenate([(a * len(long) + b)[long[b] >= fresh] for a, b in candidates]))
    earlier, later = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(long))
    alike = np.zeros(len(earlier), bool)
    for first in range(0, len(alike), _PAIRS_AT_ONCE):
        part = slice(first, first + _PAIRS_AT_ONCE)
        alike[part] = _alike(rows[earlier[part]], rows[later[part]])
    return long[earlier[alike]], long[later[alike]]


def matches(posts: Sequence[Trace], window_ms: int, fresh: int) -> dict[Shared, Pairs]:
    """`posts` are in order of time, and those before position `fresh` have been matched with each other already.

    Whether two match depends on no post outside the later one's window.
    """
    times = np.array([post.time_ms for post in posts], np.int64)
    links = [(at, link) for at, post in enumerate(posts) for link in post.imprint.links]
    tags = [(at, tags) for at, post in enumerate(posts) for tags in post.imprint.hashtags]
    return {
        Shared.TEXT: _similar(posts, times, window_ms, fresh),
        Shared.LINK: _same(links, times, window_ms),
        Shared.HASHTAGS: _same(tags, times, window_ms),
    }
