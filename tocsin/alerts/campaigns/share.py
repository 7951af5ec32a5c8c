"""What share of some posts was part of a campaign."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter

from tocsin.alerts.campaigns.bursts import DEFAULT_RULE
from tocsin.alerts.campaigns.clocks import clocked
from tocsin.alerts.campaigns.finder import find_campaigns
from tocsin.store import coordination
from tocsin.store.flagged import Flag
from tocsin.store.store import Store
from tocsin.store.traces import Trace
from tocsin.weeks import HOUR_MS, hours_of

# A post may be a window away from its burst, which is a window long.
_REACH_MS = 2 * DEFAULT_RULE.window_ms


def _shares(posts: Iterable[Trace], part_of: Callable[[Trace], int]) -> dict[int, float]:
    judged: Counter[int] = Counter()

    def counted() -> Iterator[Trace]:
        for post in clocked(posts):
            judged[part_of(post)] += post.author is not None
            yield post

    coordinated = Counter(part_of(post) for campaign in find_campaigns(counted()) for post in campaign.posts)
    return {part: round(coordinated[part] / count, 6) for part, count in sorted(judged.items()) if count}


def coordinated_share(store: Store, flags: Sequence[Flag], until_ms: int) -> float | None:
    """Of those flagged posts, as it could be known from the placed posts before `until_ms`.

    Posts with no author, with too coarse a time or of a sealed week cannot be judged. None if that leaves none.
    """
    asked = {flag.key: flag for flag in flags if flag.key and flag.author is not None and flag.time_ms < until_ms}
    hours = {
        time_ms // HOUR_MS
        for flag in asked.values()
        for time_ms in (flag.time_ms - _REACH_MS, min(flag.time_ms + _REACH_MS, until_ms - 1))
    }
    known = (post for post in coordination.traces_in(store, sorted(hours)) if post.time_ms < until_ms)
    return _shares(known, lambda post: post.key in asked).get(True)


def weekly_shares(store: Store, week: str) -> dict[int, float]:
    """By cell, of its posts that can be judged. Only the week's own count, so a forecaster sees no future."""
    measured = _shares(coordination.traces_in(store, hours_of(week)), attrgetter("cell"))
    # Read last, in case the week was sealed while it was being measured.
    kept = coordination.sealed_shares(store, week)
    return measured if kept is None else kept
