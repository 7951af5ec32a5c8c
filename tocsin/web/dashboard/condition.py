"""Whether what the pages show can be taken as current, in a few words and in full."""

from typing import Literal

from msgspec import Struct

from tocsin.web.dashboard import words
from tocsin.web.dashboard.feeds import silent_feeds
from tocsin.web.dashboard.pulse import Beat
from tocsin.weeks import HOUR_MS


class Condition(Struct, frozen=True):
    tone: Literal["good", "still", "partial", "bad"]
    summary: str
    headline: str = ""
    advice: str = ""
    """Both are empty when all is well."""


def _is_young(beat: Beat) -> bool:
    """The store has less than a day of posts, which may lie either side of a Monday."""
    hours = sum(map(any, zip(*(source.hourly for source in beat.feeds.sources), strict=True)))
    return 0 < hours < 24 and len(beat.calendar.covered) <= 2


def condition(beat: Beat) -> Condition:
    feeds, silent = beat.feeds, silent_feeds(beat)
    if feeds.latest_ms is None:
        start = "Start `tocsin run` with a source, or load an archive with `tocsin replay FILE`."
        advice = "A feed is set up, but has brought nothing. See Health." if feeds.collectors else start
        return Condition("partial", "No posts yet", "No posts yet", advice)
    newest = f"The last post is from the hour that began {words.moment(feeds.latest_ms - HOUR_MS)} UTC."
    if beat.is_archive:
        advice = f"{newest} Nothing is collecting or detecting. For a live watch, start `tocsin run`."
        return Condition("still", f"Archive to {words.day(feeds.latest_ms - 1)}", "Not live", advice)
    all_silent = feeds.collectors and all(collector.name in silent for collector in feeds.collectors)
    if all_silent or beat.is_stale:
        advice = f"{newest} Do not take the map for calm. See Health, and call the operator."
        return Condition("bad", "No posts arriving", "Stale data", advice)
    if not feeds.detecting:
        advice = "No alert will be raised. Ask the operator to start `tocsin run` or `tocsin worker alerts`."
        return Condition("bad", "Detector stopped", "The detector is not running", advice)
    if silent:
        advice = f"Nothing comes from {', '.join(silent)}. Alerts may be missing. See Health."
        return Condition("partial", f"{words.count(len(silent), 'feed')} silent", "Feed silent", advice)
    alive = words.count(len(feeds.collectors), "feed") + " alive" if feeds.collectors else "Posts arriving"
    if _is_young(beat):
        advice = "With so little past to compare with, only a large burst raises an alert. Watch the map too."
        return Condition("partial", alive, "Still learning", advice)
    return Condition("good", alive)
