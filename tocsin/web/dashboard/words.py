"""Times, counts and incidents as the pages write them. Times are UTC."""

import re
import unicodedata
from collections import Counter
from datetime import UTC, datetime, timedelta

from tocsin.alerts.delivery.wording import Wording
from tocsin.alerts.incident import Incident, Kind, Status, Verdict
from tocsin.alerts.triage import Ruling
from tocsin.weeks import DAY_MS, monday

WORDING = Wording()
KINDS = {Kind.REPORT: "Report", Kind.WARNING: "Warning sign", Kind.FEED: "Feed alert"}
MEANINGS = {
    Kind.REPORT: "Posts say that violence has happened.",
    Kind.WARNING: "Language that can come before violence. Nothing is known to have happened.",
    Kind.FEED: "Posts have stopped. Do not take the silence for calm.",
}
_RECENT_MS = 2 * DAY_MS


def _time(time_ms: int) -> datetime:
    return datetime.fromtimestamp(time_ms // 1000, UTC)


def day(time_ms: int) -> str:
    return f"{_time(time_ms):%d %b %Y}".lstrip("0")


def moment(time_ms: int) -> str:
    return f"{day(time_ms)} {_time(time_ms):%H:%M}"


def brief_moment(time_ms: int, with_hour: bool) -> str:
    return f"{_time(time_ms):%d %b{' %H:%M' * with_hour}}".lstrip("0")


def period(first_ms: int, last_ms: int) -> str:
    last = f"{_time(last_ms):%H:%M}" if day(first_ms) == day(last_ms) else moment(last_ms)
    return f"{moment(first_ms)} to {last}"


def ago(time_ms: int | None, now_ms: int) -> str:
    """To the minute, and as a date once it is old."""
    if time_ms is None:
        return "never"
    if now_ms - time_ms >= _RECENT_MS:
        return day(time_ms)
    minutes = max(now_ms - time_ms, 0) // 60_000
    return f"{minutes // 60} h ago" if minutes >= 120 else f"{minutes} min ago" if minutes else "just now"


def days_of(week: str) -> str:
    first = monday(week)
    last = first + timedelta(6)
    return f"{first.day}{f' {first:%b}' * (first.month != last.month)} – {last.day} {last:%b %Y}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def expected(number: float) -> str:
    return "< 0.1" if number < 0.1 else f"{number:.1f}" if number < 100 else f"{number:,.0f}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def direction(text: str) -> str:
    """That of most of its letters. A browser goes by the first, which in Arabic posts is often the R of "RT"."""
    classes = Counter(map(unicodedata.bidirectional, re.sub(r"https?://\S+", "", text)))
    return "rtl" if classes["R"] + classes["AL"] > classes["L"] else "ltr"


def signal(name: str) -> str:
    return name.replace("_", " ").capitalize()


def surge(incident: Incident) -> str:
    seen = count(incident.observed, "post" if incident.kind is Kind.FEED else "voice")
    return f"{seen} in {incident.window_h} h, {expected(incident.expected)} expected"


def silence(incident: Incident) -> str:
    going_on = incident.status is Status.OPEN
    return f"since {moment(incident.since_ms)}" if going_on else period(incident.since_ms, incident.until_ms)


def meaning(incident: Incident) -> str:
    """What an officer may and may not conclude from it, as it stands."""
    if incident.verdict is Verdict.RETRACTED:
        return "An officer retracted this as false."
    if incident.status is Status.WITHDRAWN:
        return "It did not hold when its hour closed. Disregard it."
    if incident.kind is Kind.FEED:
        back = "Posts are back. What happened during the silence may have gone unseen."
        return back if incident.status is Status.CLOSED else MEANINGS[Kind.FEED]
    checked = "An officer has confirmed it." if incident.verdict is Verdict.CONFIRMED else "Not verified."
    return f"{MEANINGS[incident.kind]} {checked}"


def ruling(given: Ruling) -> str:
    return f"{given.word.capitalize()} by {given.officer}, {moment(given.time_ms)}"


def status(incident: Incident) -> str:
    return "provisional" if incident.provisional and incident.status is Status.OPEN else incident.status
