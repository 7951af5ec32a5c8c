"""One text reworded by many accounts. Taken two at a time, its variants can differ as much as witnesses do."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from tocsin.alerts.campaigns.matching import Indexes, overlapping
from tocsin.alerts.copies import Slots, similarity, unpacked
from tocsin.alerts.voices import Heard

_SPEAKERS = 50

_FEW_FEATURES = 13
"""About seven words. So many witnesses do not all write as little, each half like another."""
_TYPICAL_SIMILARITY = 0.35
"""Of any two variants of a longer text. Reports of one event are chained by their phrases too, but far less alike."""
_BORROWED = 0.45
"""A text with this share of a flood's words is one of its stray variants."""


def _chains(slots: Slots, times: Indexes) -> Indexes:
    """A number for each text, equal among those that a chain of similar ones joins."""
    pairs, share = overlapping(slots, times, int(np.ptp(times)))
    return np.asarray(connected_components(coo_array((share, pairs), (len(slots), len(slots))), directed=False)[1])


def _typical_similarity(slots: Slots) -> float:
    _, holders = np.unique(slots, return_counts=True)
    return similarity(float(holders @ (holders - 1)) / (len(slots) * (len(slots) - 1)))


def echoes(posts: Sequence[Heard]) -> Iterator[Heard]:
    """Of a place's posts in order of time, all of each flood but its first, if one text came first."""
    posts = [post for post in posts if post.flag.sketch]
    if len(posts) < _SPEAKERS:
        return
    first_ms = {post.flag.sketch: post.flag.time_ms for post in reversed(posts)}
    rows = {sketch: row for row, sketch in enumerate(first_ms)}
    texts = np.array([rows[post.flag.sketch] for post in posts])
    slots, sizes = unpacked([*rows])
    chains, speakers = _chains(slots, np.array([*first_ms.values()])), np.array([post.speaker for post in posts])
    for chain in np.flatnonzero(np.bincount(chains[texts]) >= _SPEAKERS):
        if (own := chains == chain).sum() < 2 or len(np.unique(speakers[own[texts]])) < _SPEAKERS:
            continue
        if np.median(sizes[own]) <= _FEW_FEATURES or _typical_similarity(slots[own]) >= _TYPICAL_SIMILARITY:
            borrowed = similarity(np.isin(slots, slots[own]).sum(1).astype(float)) >= _BORROWED
            flood = [posts[at] for at in np.flatnonzero(borrowed[texts])]
            first = {post.text for post in flood if post.order == flood[0].order}
            yield from (post for post in flood if post.order != flood[0].order or len(first) > 1)
