"""A message in words. Reports, warnings and feed alerts never share a phrase."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from tocsin.alerts.delivery.message import Item, Message, Step
from tocsin.alerts.delivery.outbox import Period
from tocsin.alerts.incident import SOURCE_SILENT, Change, Incident, Kind, Status, Verdict

CAVEAT = "Tocsin's alerts are unverified model output. Check before you act."
_LONGEST_NAME = 80
_JOINERS = "\u200c\u200d"  # Persian and Indic names are misspelled without them
_MARKUP = re.compile(r"[@<>&\[\]*_`~|#\\:=!{}$%]|\.(?=\w\w)")
_SIGNALS = {"airstrike": "airstrikes", "threat": "threats", "hate": "hate speech"}
_MEANING = {
    Kind.REPORT: "Posts say that this has happened.",
    Kind.WARNING: "This is language in posts. It does not say that any violence has happened.",
    Kind.FEED: "Alerts may be missing. Do not take the silence for calm.",
}
_LEADS = {Change.ESCALATED: "Escalated", Change.REOPENED: "Reopened", Change.ONGOING: "Still open"}
_NEWS = {
    Change.CONFIRMED: "The counts held when the hour closed.",
    Change.ONGOING: "The posts are still well above what was usual before it began.",
    Change.WITHDRAWN: "Disregard this alert: it did not hold when its hour closed.",
    Change.RETRACTED: "Disregard this alert: an officer retracted it as false.",
}


def plain(name: str) -> str:
    """One short line, with nothing that XML forbids or that reorders the text around it."""
    kept = "".join(c if c in _JOINERS or unicodedata.category(c)[0] != "C" else " " for c in name)
    return " ".join(kept.split())[:_LONGEST_NAME]


def inert(name: str) -> str:
    """For mail and chat. No escape works in every service, so markup and mentions become full-width look-alikes."""
    return _MARKUP.sub(lambda match: chr(ord(match[0]) + 0xFEE0), plain(name))


def _moment(time_ms: int) -> str:
    return f"{datetime.fromtimestamp(time_ms // 1000, UTC):%Y-%m-%d %H:%M} UTC"


def _lead(item: Item) -> str:
    if item.step is Step.CANCEL:
        return "Cancelled. "
    if item.notice.incident.status is not Status.OPEN:
        return "Closed. "
    change = Change.ONGOING if item.unchanged else item.notice.change
    return "" if item.step is Step.NEW else f"{_LEADS.get(change, 'Update')}. "


@dataclass(frozen=True)
class Wording:
    quote: Callable[[str], str] = plain
    """Applied to every name that Tocsin did not write itself."""

    def event(self, incident: Incident) -> str:
        if incident.kind is Kind.FEED:
            return "Feed silent" if incident.signal == SOURCE_SILENT else "Busy area gone silent"
        named = dict.fromkeys((incident.signal, *incident.signals))
        signals = " and ".join(_SIGNALS.get(signal) or self.quote(signal.replace("_", " ")) for signal in named)
        return f"Unverified reports of {signals}" if incident.kind is Kind.REPORT else f"Warning sign, {signals} online"

    def place(self, incident: Incident) -> str:
        return ", ".join(self.quote(name) for name in (incident.place, incident.country) if name)

    def headline(self, item: Item) -> str:
        incident = item.notice.incident
        return f"{_lead(item)}{self.event(incident)}: {self.place(incident)} ({incident.severity})"

    def _counts(self, incident: Incident) -> str:
        unit = "posts" if incident.kind is Kind.FEED else "distinct voices"
        expected = f"{incident.expected:.1f}" if incident.expected >= 0.1 else "under 0.1"
        return f"{incident.observed} {unit} in {incident.window_h} h, against {expected} expected."

    def _standing(self, item: Item) -> str:
        incident = item.notice.incident
        if incident.status is Status.CLOSED:
            over = "Posts are arriving again." if incident.kind is Kind.FEED else "The posts have died down."
            return f"{over} This is no all-clear."
        return f"{_NEWS.get(item.notice.change, '') if item.references else ''} {_MEANING[incident.kind]}".strip()

    def details(self, item: Item) -> list[str]:
        incident = item.notice.incident
        times = f"Raised {_moment(incident.raised_ms)}. As of {_moment(incident.updated_ms)}."
        if item.step is Step.CANCEL:
            return [_NEWS[item.notice.change], times]
        lines = {
            "This has been overtaken: a later message follows.": item.superseded,
            self._standing(item): True,
            self._counts(incident): True,
            "Provisional: it may be withdrawn when the hour closes.": incident.provisional,
            "An officer has confirmed it.": incident.verdict is Verdict.CONFIRMED,
            f"{incident.coordinated or 0:.0%} of its posts look coordinated.": incident.coordinated,
            f"Within {incident.radius_km:.0f} km of {incident.lat or 0:.3f}, {incident.lon or 0:.3f}.": incident.cells,
            f"Posts from {_moment(incident.since_ms)} to {_moment(incident.until_ms)}.": (
                incident.until_ms and incident.kind is not Kind.FEED
            ),
            times: True,
        }
        return [line for line, applies in lines.items() if applies]

    def _digest(self, items: tuple[Item, ...], period: Period) -> list[str]:
        lines = [
            f"From {_moment(period.since_ms)} to {_moment(period.until_ms)}.",
            f"Posts arrived in {period.hours_with_posts} of these {period.hours} hours. Silence does not prove calm.",
        ]
        for kind, heading in ((Kind.FEED, "Feeds"), (Kind.REPORT, "Reports"), (Kind.WARNING, "Warning signs")):
            if chosen := [item for item in items if item.notice.incident.kind is kind]:
                lines += ["", f"{heading}. {_MEANING[kind]}"]
            for item in sorted(chosen, key=lambda item: -item.notice.incident.severity.rank):
                incident = item.notice.incident
                gist = _NEWS[item.notice.change] if item.step is Step.CANCEL else self._counts(incident)
                lines.append(f"• {self.headline(item)}. {gist} Raised {_moment(incident.raised_ms)}, {incident.id}.")
        return lines

    def title(self, message: Message) -> str:
        late = "LATE. " if message.late else ""
        if message.alert:
            return late + self.headline(message.alert)
        if not message.period:
            return "Test of your Tocsin subscription"
        standing = [item.notice.incident.kind for item in message.items if item.step is not Step.CANCEL]
        counts = [f"{kind}s {standing.count(kind)}" for kind in (Kind.REPORT, Kind.WARNING)]
        counts += [f"feed alerts {standing.count(Kind.FEED)}", f"cancelled {len(message.items) - len(standing)}"]
        blind = "" if message.period.hours_with_posts else ". NO POSTS ARRIVED"
        return f"{late}Tocsin digest: {', '.join(counts)}{blind}"

    def body(self, message: Message) -> str:
        lines = ["This message is late. Read its times: things may have changed since."] * message.late
        if message.alert:
            lines += [*self.details(message.alert), f"Incident {message.alert.notice.incident.id}"]
        elif message.period:
            lines += self._digest(message.items, message.period)
        else:
            lines.append("This is only a test. Nothing has happened.")
        return "\n".join([*lines, "", CAVEAT, f"Message {message.id}"])
