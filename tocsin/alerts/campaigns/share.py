"""What share of some posts was part of a campaign."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from tocsin.alerts.campaigns.bursts import DEFAULT_RULE
from tocsin.alerts.campaigns.finder import find_campaigns
from tocsin.store import coordination
from tocsin.store.flagged import Flag
from tocsin.store.store import Store
from tocsin.store.traces import Trace
from tocsin.weeks import HOUR_MS, hours_of

# A post may be a window away from its burst, which is a window long.
_REACH_MS = 2 * DEFAULT_RULE.window_ms


def coordinated_share(store: Store, flags: Sequence[Flag], until_ms: int) -> float | None:
    """Of those flagged posts, as it could be known from the placed posts before `until_ms`.

    Posts with no author and posts of a sealed week cannot be judged, and are left out. None if that leaves none.
    """
    judged = {flag.key: flag for flag in flags if flag.key and flag.author is not None and flag.time_ms < until_ms}
    if not judged:
        return None
    hours = {
        time_ms // HOUR_MS
        for flag in judged.values()
        if not flag.repost
        for time_ms in (flag.time_ms - _REACH_MS, min(flag.time_ms + _REACH_MS, until_ms - 1))
    }
    known = (post for post in coordination.traces_in(store, sorted(hours)) if post.time_ms < until_ms)
    return sum(post.key in judged for campaign in find_campaigns(known) for post in campaign.posts) / len(judged)


def _measured(store: Store, week: str) -> dict[int, float]:
    judged: Counter[int] = Counter()

    def counted(posts: Iterable[Trace]) -> Iterator[Trace]:
        for post in posts:
            judged[post.cell] += post.author is not None
            yield post

    campaigns = find_campaigns(counted(coordination.traces_in(store, hours_of(week))))
    coordinated = Counter(post.cell for campaign in campaigns for post in campaign.posts)
    return {cell: round(coordinated[cell] / posts, 6) for cell, posts in sorted(judged.items()) if posts}


def weekly_shares(store: Store, week: str) -> dict[int, float]:
    """By cell, of its posts with an author. Only the week's own posts count, so a forecaster sees no future."""
    measured = _measured(store, week)
    # Read last, in case the week was sealed while it was being measured.
    kept = coordination.sealed_shares(store, week)
    return measured if kept is None else kept
