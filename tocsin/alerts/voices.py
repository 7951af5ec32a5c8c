"""Counting independent voices: neither one loud account nor one copied text counts twice."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter

import numpy as np
from msgspec import Struct
from scipy.sparse import csr_array
from scipy.sparse.csgraph import structural_rank

from tocsin.alerts.copies import Copies
from tocsin.store.flagged import Flag

ECHO_H = 24
"""For so long after a text has counted at a place, its copies there are old news."""


class Heard(Struct, gc=False):
    """A flagged post, with what decides whether it is a new voice."""

    hour: int
    text: int
    """The same for near-duplicates."""
    speaker: int
    """Its author or, where none is known, its text."""
    order: tuple[object, ...]
    flag: Flag
    echo: bool = False
    """Part of a flood, as far as could be told by the end of its own hour."""


class Texts:
    """Gives near-duplicates one number, and forgets a text that has gone a whole day unused."""

    def __init__(self) -> None:
        self._day = 0
        self._copies = Copies()
        self._leaders: dict[int, tuple[int, bytes]] = {}
        self._used: set[int] = set()

    def _turn_over(self, day: int) -> None:
        kept = [self._leaders[label] for label in sorted(self._used)]
        self._day, self._copies, self._leaders, self._used = day, Copies(), {}, set()
        for text, sketch in kept:
            self._leaders.setdefault(self._copies.add(sketch), (text, sketch))

    def hear(self, hour: int, flag: Flag) -> Heard:
        if hour // 24 > self._day:
            self._turn_over(hour // 24)
        text = flag.wording
        if flag.sketch:
            self._used.add(label := self._copies.add(flag.sketch))
            text, _ = self._leaders.setdefault(label, (text, flag.sketch))
        return Heard(hour, text, text if flag.author is None else flag.author, flag.order, flag)


def _independent(posts: Sequence[Heard]) -> int:
    """The most that can be chosen with no speaker and no text twice."""
    speakers, texts = [post.speaker for post in posts], [post.text for post in posts]
    fewer, more = sorted((len(set(speakers)), len(set(texts))))
    if fewer <= 1 or more == len(posts):
        return fewer
    rows, columns = (np.unique(values, return_inverse=True)[1].astype(np.int32) for values in (speakers, texts))
    return int(structural_rank(csr_array((np.ones(len(posts)), (rows, columns)))))


def voices(posts: Iterable[Heard], start: int, window_h: int) -> Iterator[tuple[int, Heard]]:
    """The posts that count, each with its window: 0 begins at `start`, and -1 ends there. `posts` are in time order.

    A post needs both a new speaker and a new text. The smaller of the two counts would not do: a loud account and a
    copied text together would make both large. Posts that tie in order are taken together, as only the hash key could
    say which came first.
    """
    spoken: set[tuple[int, int]] = set()
    counted: dict[int, int] = {}
    for _, tied in groupby(posts, attrgetter("order")):
        new = [
            post
            for post in tied
            if not post.echo
            and ((post.hour - start) // window_h, post.speaker) not in spoken
            and post.hour - counted.get(post.text, -ECHO_H) >= ECHO_H
        ]
        for post in new:
            spoken.add((window := (post.hour - start) // window_h, post.speaker))
            counted[post.text] = post.hour
        for post in new[: _independent(new)] if len(new) > 1 else new:
            yield window, post
