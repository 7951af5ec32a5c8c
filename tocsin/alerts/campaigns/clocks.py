"""Times that were cut to the hour or the day. All the posts of that hour or day would seem to come at once."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter

from tocsin.alerts.campaigns.bursts import DEFAULT_RULE, Rule
from tocsin.store.traces import Trace
from tocsin.weeks import DAY_MS, HOUR_MS


def too_coarse_ms(rule: Rule) -> int | None:
    """The hour or the day, whichever is the first to be longer than the window."""
    return next((step for step in (HOUR_MS, DAY_MS) if step > rule.window_ms), None)


def clocked(posts: Iterable[Trace], rule: Rule = DEFAULT_RULE) -> Iterator[Trace]:
    """Of posts in order of time, those whose time is fine enough for the rule.

    A round time is believed next to one that is not round and is within a day. Dates from one file may lie among
    times from another, so a crowd at the stroke of midnight never is.
    """
    if not (step_ms := too_coarse_ms(rule)):
        yield from posts
        return
    undecided: list[Trace] = []
    fine_ms = -DAY_MS
    for time_ms, moment in groupby(posts, attrgetter("time_ms")):
        if time_ms % step_ms:
            yield from (post for post in undecided if time_ms - post.time_ms < DAY_MS)
            yield from moment
            undecided, fine_ms = [], time_ms
        elif len(crowd := list(moment)) < rule.accounts or time_ms % DAY_MS:
            believed = time_ms - fine_ms < DAY_MS
            yield from crowd if believed else ()
            undecided, fine_ms = [] if believed else crowd, -DAY_MS
