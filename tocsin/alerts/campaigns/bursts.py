"""The stretches of time in which enough accounts posted."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import inf
from typing import TypeVar

from tocsin.store.traces import Trace

T = TypeVar("T", bound=Trace)


@dataclass(frozen=True)
class Rule:
    """How many accounts must post the same within how long."""

    accounts: int = 5
    minutes: int = 10

    @property
    def window_ms(self) -> int:
        return self.minutes * 60_000


DEFAULT_RULE = Rule()


def in_bursts(posts: Iterable[T], rule: Rule) -> Iterator[tuple[int, T]]:
    """Each post of a burst, after that burst's number. `posts` come in order of time.

    A burst is a window with enough accounts, and a window either side for the first and the stragglers. Bursts with a
    post in common are one.
    """
    window_ms, number = rule.window_ms, 0
    latest: dict[int | None, int] = {}
    window: deque[T] = deque()
    waiting: deque[T] = deque()
    last_ms = until_ms = -inf
    for post in posts:
        latest[post.author] = now_ms = post.time_ms
        window.append(post)
        waiting.append(post)
        while window[0].time_ms < now_ms - window_ms:
            if latest.get((old := window.popleft()).author) == old.time_ms:
                del latest[old.author]
        start_ms = window[0].time_ms - window_ms
        while waiting[0].time_ms < start_ms:
            waiting.popleft()
        if len(latest) >= rule.accounts:
            number += last_ms < start_ms
            until_ms = now_ms + window_ms
        if now_ms <= until_ms:
            last_ms = now_ms
            while waiting:
                yield number, waiting.popleft()
