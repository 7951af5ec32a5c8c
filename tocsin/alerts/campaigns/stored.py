"""Campaigns among the store's placed posts."""

import logging
from collections.abc import Iterable, Sequence

from tocsin.alerts.campaigns.bursts import DEFAULT_RULE, Rule
from tocsin.alerts.campaigns.clocks import clocked
from tocsin.alerts.campaigns.finder import find_campaigns
from tocsin.alerts.campaigns.summary import Summary, in_order, summarise
from tocsin.store.coordination import traces_in
from tocsin.store.store import Store
from tocsin.store.traces import Trace
from tocsin.weeks import hours_of

log = logging.getLogger(__name__)


def stored_campaigns(store: Store, hours: Iterable[int], rule: Rule = DEFAULT_RULE) -> list[Summary]:
    """Among the placed posts of those hours, which ascend. Only evidence can give a sample."""

    def texts_of(posts: Sequence[Trace]) -> dict[int, str]:
        return {key: evidence.text for key, evidence in store.evidence_of([post.key for post in posts]).items()}

    campaigns = find_campaigns(clocked(traces_in(store, hours), rule), rule)
    return in_order(summarise(found, (post.cell for post in found.posts), texts_of) for found in campaigns)


def in_store(store: Store, rule: Rule, first: str | None = None, last: str | None = None) -> list[Summary]:
    """Among the placed posts of the weeks that are not sealed. It says so where an empty list would mislead."""
    models, sealed = store.weeks(first, last), store.sealed()
    if not models:
        log.warning("%s has no posts%s.", store.place, " in those weeks" * bool(first or last))
    if gone := sorted(sealed & models.keys()):
        log.warning("Left out %s sealed weeks, up to %s: their sketches are gone.", len(gone), gone[-1])
    hours = [hour for week in models if week not in sealed for hour in hours_of(week)]
    if hours and all(post.author is None for post in clocked(traces_in(store, hours), rule)):
        log.warning("No placed post has an author and a time to the minute, and a campaign needs both.")
    return stored_campaigns(store, hours, rule)
