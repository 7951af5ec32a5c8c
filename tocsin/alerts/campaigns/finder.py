"""From posts in order of time to campaigns, holding only the latest posts and the groups that may still grow."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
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


class _Groups(Generic[T]):
    """Posts that matches join, directly or through others. A post is known by its place in the whole stream."""

    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._group_of: dict[int, dict[int, T]] = {}
        self._shared: defaultdict[int, set[Shared]] = defaultdict(set)

    def join(self, posts: Sequence[T], offset: int, fresh: int) -> None:
        for shared, (earlier, later) in matches(posts, self._rule.window_ms, fresh).items():
            ones, others = (earlier + offset).tolist(), (later + offset).tolist()
            for number in {*ones, *others}:
                self._group_of.setdefault(number, {number: posts[number - offset]})
                self._shared[posts[number - offset].key].add(shared)
            for one, other in zip(ones, others, strict=True):
                if self._group_of[one] is not self._group_of[other]:
                    small, large = sorted((self._group_of[one], self._group_of[other]), key=len)
                    large.update(small)
                    self._group_of.update(dict.fromkeys(small, large))

    def _forget(self, group: dict[int, T], numbers: Iterable[int]) -> None:
        for number in numbers:
            del self._group_of[number]
            self._shared.pop(group.pop(number).key, None)

    def _campaigns(self, group: dict[int, T]) -> Iterator[Campaign[T]]:
        for _, burst in groupby(in_bursts((group[number] for number in sorted(group)), self._rule), itemgetter(0)):
            posts = [post for _, post in burst]
            ties = Counter(shared for post in posts for shared in self._shared[post.key])
            yield Campaign(posts, [shared for shared in Shared if 3 * ties[shared] >= len(posts)])

    def close(self, now_ms: float) -> Iterator[Campaign[T]]:
        """Give up the groups that no post from `now_ms` on can join."""
        window_ms = self._rule.window_ms
        for group in {id(group): group for group in self._group_of.values()}.values():
            enough = len({post.author for post in group.values()}) >= self._rule.accounts
            if group[max(group)].time_ms < now_ms - window_ms:
                yield from self._campaigns(group) if enough else ()
                self._forget(group, list(group))
            elif not enough:  # an account that repeats itself for a year must not fill the memory
                self._forget(group, [at for at, post in group.items() if post.time_ms < now_ms - 2 * window_ms])


def find_campaigns(posts: Iterable[T], rule: Rule = DEFAULT_RULE) -> Iterator[Campaign[T]]:
    """`posts` come in order of time and key, each once. Reposts and posts with no author are in no campaign."""
    original = (post for post in posts if post.author is not None and not post.imprint.repost)
    groups: _Groups[T] = _Groups(rule)
    recent: list[T] = []
    offset = 0
    while fresh := list(islice(original, max(_CHUNK, len(recent)))):
        recent += fresh
        groups.join(recent, offset, len(recent) - len(fresh))
        yield from groups.close(recent[-1].time_ms)
        expired = bisect_left(recent, recent[-1].time_ms - rule.window_ms, key=attrgetter("time_ms"))
        recent, offset = recent[expired:], offset + expired
    yield from groups.close(float("inf"))
