"""Coordinated posting in one week."""

from dataclasses import replace

from tocsin.alerts.campaigns.stored import stored_campaigns
from tocsin.alerts.campaigns.summary import Summary
from tocsin.store import clock
from tocsin.web import audit
from tocsin.web.access import Caller, Right
from tocsin.web.service import maps
from tocsin.web.site import Site
from tocsin.weeks import HOUR_MS, hours_of


def of_week(site: Site, caller: Caller, week: str | None = None, samples: bool = False) -> list[Summary]:
    """As they were up to a minute ago. A sealed week has none left. Samples are posts, so reading them is audited."""
    week = week or maps.latest_week(site)
    if samples:
        site.keyring.allow(caller, Right.EVIDENCE)
        audit.record(site.store, caller, audit.Action.READ_SAMPLES, f"campaigns in {week}")
    hour = clock.now_ms(site.store) // HOUR_MS  # in an exercise, a minute is half a day
    found = site.campaigns.get(lambda: stored_campaigns(site.store, hours_of(week)), (week, hour))
    return [campaign if samples else replace(campaign, sample=None) for campaign in found]
