"""From posts in order of time to campaigns, holding only the latest posts and the groups that may still grow."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Generic, TypeVar

from tocsin.alerts.campaigns.bursts import DEFAULT_RULE, Rule, in_bursts
from tocsin.alerts.campaigns.matching import Shared, matches
from tocsin.store.traces import Trace

_CHUNK = 16_384

T = TypeVar("T", bound=Trace)


@dataclass(frozen=True)
class Campaign(Generic[T]):
    posts: list[T]
    """In order of time."""
    shared: list[Shared]
    """What ties at least a third of them to another."""


class _Partition(dict[int, set[int]]):
    """Each number with all that are joined to it, directly or through others."""

    def join(self, one: int, other: int) -> bool:
        """Whether they were apart."""
        if one in self.get(other, ()):
            return False
        small, large = sorted((self.setdefault(one, {one}), self.setdefault(other, {other})), key=len)
        large |= small
        self.update(dict.fromkeys(small, large))
        return True

    def remove(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            self.pop(number, set()).discard(number)

    def parts(self, numbers: Iterable[int]) -> list[set[int]]:
        """Those that hold any of the numbers."""
        return [*{id(self[number]): self[number] for number in numbers if number in self}.values()]


class _Groups(Generic[T]):
    """Posts that matches join. A post is known by its place in the whole stream."""

    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._posts: dict[int, T] = {}
        self._by = {shared: _Partition() for shared in Shared}
        self._by_any = _Partition()

    def join(self, posts: Sequence[T], offset: int, fresh: int) -> None:
        for shared, (earlier, later) in matches(posts, self._rule.window_ms, fresh).items():
            partition = self._by[shared]
            for one, other in zip((earlier + offset).tolist(), (later + offset).tolist(), strict=True):
                if partition.join(one, other):
                    self._by_any.join(one, other)
                    self._posts[one], self._posts[other] = posts[one - offset], posts[other - offset]

    def _forget(self, numbers: Sequence[int]) -> None:
        for partition in (self._by_any, *self._by.values()):
            partition.remove(numbers)
        for number in numbers:
            del self._posts[number]

    def _campaigns(self, group: set[int]) -> Iterator[Campaign[T]]:
        # Each kind of match must make a burst by itself. Witnesses of one event share a phrase here and some hashtags
        # there, and a chain of those would join them all.
        ties = defaultdict(list)
        for shared, partition in self._by.items():
            for part in partition.parts(group):
                for _, post in in_bursts((self._posts[number] for number in sorted(part)), self._rule):
                    ties[post.key].append(shared)
        tied = (post for number in sorted(group) if (post := self._posts[number]).key in ties)
        for _, burst in groupby(in_bursts(tied, self._rule), itemgetter(0)):
            posts = [post for _, post in burst]
            counts = Counter(shared for post in posts for shared in ties[post.key])
            yield Campaign(posts, [shared for shared in Shared if 3 * counts[shared] >= len(posts)])

    def close(self, now_ms: float) -> Iterator[Campaign[T]]:
        """Give up the groups that no post from `now_ms` on can join."""
        window_ms, posts = self._rule.window_ms, self._posts
        for group in self._by_any.parts(posts):
            enough = len({posts[number].author for number in group}) >= self._rule.accounts
            if posts[max(group)].time_ms < now_ms - window_ms:
                yield from self._campaigns(group) if enough else ()
                self._forget(list(group))
            elif not enough:  # an account that repeats itself for a year must not fill the memory
                self._forget([number for number in group if posts[number].time_ms < now_ms - 2 * window_ms])


def _take(moments: Iterator[tuple[int, Iterator[T]]], posts: int) -> list[T]:
    """So many, and the rest of the last one's moment: the order within a moment is that of keyed hashes."""
    taken: list[T] = []
    for _, moment in moments:
        taken += moment
        if len(taken) >= posts:
            break
    return taken


def find_campaigns(posts: Iterable[T], rule: Rule = DEFAULT_RULE) -> Iterator[Campaign[T]]:
    """`posts` come in order of time, each once. Reposts and posts with no author are in no campaign."""
    original = (post for post in posts if post.author is not None and not post.imprint.repost)
    moments = groupby(original, attrgetter("time_ms"))
    groups: _Groups[T] = _Groups(rule)
    recent: list[T] = []
    offset = 0
    while fresh := _take(moments, max(_CHUNK, len(recent))):
        recent += fresh
        groups.join(recent, offset, len(recent) - len(fresh))
        yield from groups.close(recent[-1].time_ms)
        expired = bisect_left(recent, recent[-1].time_ms - rule.window_ms, key=attrgetter("time_ms"))
        recent, offset = recent[expired:], offset + expired
    yield from groups.close(float("inf"))
