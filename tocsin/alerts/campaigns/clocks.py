"""Times that were cut to the hour or the day. All the posts of that hour or day would seem to come at once."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter

from tocsin.alerts.campaigns.bursts import DEFAULT_RULE, Rule
from tocsin.store.traces import Trace
from tocsin.weeks import HOUR_MS

DAY_MS = 24 * HOUR_MS


def too_coarse_ms(rule: Rule) -> int | None:
    """The hour or the day, whichever is the first to be longer than the window."""
    return next((step for step in (HOUR_MS, DAY_MS) if step > rule.window_ms), None)


def clocked(posts: Iterable[Trace], rule: Rule = DEFAULT_RULE) -> Iterator[Trace]:
    """Of posts in order of time, those whose time is fine enough for the rule.

    A round time is believed beside one that is not round. Dates from one file may lie among times from another, so a
    crowd at the stroke of midnight never is.
    """
    if not (step_ms := too_coarse_ms(rule)):
        yield from posts
        return
    undecided: list[Trace] = []
    after_fine = False
    for time_ms, moment in groupby(posts, attrgetter("time_ms")):
        if time_ms % step_ms:
            yield from undecided
            yield from moment
            undecided, after_fine = [], True
        elif len(crowd := list(moment)) < rule.accounts or time_ms % DAY_MS:
            yield from crowd if after_fine else ()
            undecided, after_fine = [] if after_fine else crowd, False
