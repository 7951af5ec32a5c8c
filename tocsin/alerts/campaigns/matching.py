"""Pairs of posts that are close in time and share their content."""

from collections.abc import Sequence
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from tocsin.alerts.copies import BANDS, Slots, similarity, unpacked
from tocsin.alerts.counting import Array
from tocsin.store.traces import Trace

Indexes = NDArray[np.int64]
Pairs = tuple[Indexes, Indexes]
"""Positions of earlier posts, and of the later ones that they match."""

MIN_FEATURES = 8
"""A word has one or two. Greetings and condolences have fewer."""
MIN_SHARED = 7
MIN_SIMILARITY = 0.5

# Matches are transitive, so a post needs to find only one of its copies, and a flood of them costs no more for each.
_LOOK_BACK = 3
_PAIRS_AT_ONCE = 1 << 12


class Shared(StrEnum):
    """What the posts of a campaign have in common."""

    TEXT = "text"
    LINK = "link"
    HASHTAGS = "hashtags"


def _by_value(values: Slots) -> Indexes:
    """A stable `argsort`, several times as fast."""
    return np.sort(values.astype(np.int64) << 31 | np.arange(len(values))) & 2**31 - 1


def _neighbours(values: NDArray[np.generic], holders: Indexes, times: Indexes, window_ms: int, back: int) -> Pairs:
    """The holder of each value with the one so far before it that has the same. They are sorted by value and time."""
    same = np.flatnonzero(values[:-back] == values[back:])
    earlier, later = holders[same], holders[same + back]
    near = times[later] - times[earlier] <= window_ms
    return earlier[near], later[near]


def _same(held: Sequence[tuple[int, int]], times: Indexes, window_ms: int) -> Pairs:
    posts, hashes = np.array(held, np.int64).reshape(-1, 2).T
    order = np.argsort(hashes, kind="stable")
    return _neighbours(hashes[order], posts[order], times, window_ms, 1)


def _company(slots: Slots, times: Indexes) -> Indexes:
    """For each text, a hash of when others have its bands. It orders the posts of one moment alike under every key."""
    order = _by_value(bands := slots[:, :BANDS].ravel())
    starts = np.flatnonzero(np.diff(bands[order].astype(np.int64), prepend=-1))
    sums = np.empty(len(bands), np.int64)
    sums[order] = np.repeat(np.add.reduceat(times[order // BANDS], starts), np.diff(starts, append=len(order)))
    return sums.reshape(-1, BANDS) @ 1_000_003 ** np.arange(BANDS, dtype=np.int64)


def overlapping(slots: Slots, times: Indexes, window_ms: int) -> tuple[Pairs, Array]:
    """Pairs of texts within a window that have half of their features in common, and the similarity of each pair."""
    places = np.lexsort((_company(slots, times), times))
    slots, times = slots[places], times[places]
    order = _by_value(bands := slots[:, :BANDS].ravel())
    bands, holders = bands[order], order // BANDS
    candidates = (_neighbours(bands, holders, times, window_ms, back + 1) for back in range(_LOOK_BACK))
    pairs = np.sort(np.concatenate([one * len(places) + other for one, other in candidates]))
    earlier, later = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(places))
    equal = np.zeros(len(earlier))
    for first in range(0, len(equal), _PAIRS_AT_ONCE):
        part = slice(first, first + _PAIRS_AT_ONCE)
        equal[part] = (slots[earlier[part]] == slots[later[part]]).sum(1, np.uint8)
    alike = (share := similarity(equal)) >= MIN_SIMILARITY
    return (places[earlier[alike]], places[later[alike]]), share[alike]


def _similar(posts: Sequence[Trace], times: Indexes, window_ms: int, fresh: int) -> Pairs:
    sketches = [post.imprint.sketch for post in posts]
    long = np.flatnonzero([bool(sketch) and sketch[-1] >= MIN_FEATURES for sketch in sketches])
    slots, sizes = unpacked([sketches[at] for at in long])
    (earlier, later), share = overlapping(slots, times[long], window_ms)
    shared = share * (sizes[earlier] + sizes[later]) / (1 + share)
    kept = (shared >= MIN_SHARED) & (long[later] >= fresh)
    return long[earlier[kept]], long[later[kept]]


def matches(posts: Sequence[Trace], window_ms: int, fresh: int) -> dict[Shared, Pairs]:
    """`posts` are in order of time, and those before position `fresh` have been matched with each other already."""
    times = np.array([post.time_ms for post in posts], np.int64)
    links = [(at, link) for at, post in enumerate(posts) for link in post.imprint.links]
    tags = [(at, tags) for at, post in enumerate(posts) for tags in post.imprint.hashtags]
    return {
        Shared.TEXT: _similar(posts, times, window_ms, fresh),
        Shared.LINK: _same(links, times, window_ms),
        Shared.HASHTAGS: _same(tags, times, window_ms),
    }
