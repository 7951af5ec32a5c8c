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


def _is_back(incident: Incident) -> bool:
    return incident.kind is Kind.FEED and incident.status is Status.CLOSED


def _lead(item: Item) -> str:
    if item.step is Step.CANCEL:
        return "Cancelled. "
    if item.notice.incident.status is not Status.OPEN:
        return "" if _is_back(item.notice.incident) else "Closed. "
    change = Change.ONGOING if item.unchanged else item.notice.change
    if item.step is Step.NEW:
        return "Already open. " if change is Change.ONGOING else ""
    return f"{_LEADS.get(change, 'Update')}. "


def _counts(incident: Incident) -> str:
    """In the past tense: they are those of its raising or last escalation, which may be weeks ago."""
    expected = f"{incident.expected:.1f}" if incident.expected >= 0.1 else "under 0.1"
    span = f"{incident.window_h} h, against {expected} expected."
    if incident.kind is not Kind.FEED:
        return f"The surge had {incident.observed} distinct voices in {span}"
    if _is_back(incident):
        return f"It was silent from {_moment(incident.since_ms)} to {_moment(incident.until_ms)}."
    return f"Silent since {_moment(incident.since_ms)}. Posts: {incident.observed} in the first {span}"


@dataclass(frozen=True)
class Wording:
    quote: Callable[[str], str] = plain
    """Applied to every name that Tocsin did not write itself."""

    def event(self, incident: Incident) -> str:
        if incident.kind is Kind.FEED:
            subject = "Feed" if incident.signal == SOURCE_SILENT else "Busy area"
            return f"{subject} posting again" if _is_back(incident) else f"{subject} silent"
        named = dict.fromkeys((incident.signal, *incident.signals))
        signals = " and ".join(_SIGNALS.get(signal) or self.quote(signal.replace("_", " ")) for signal in named)
        if incident.kind is Kind.WARNING:
            return f"Warning sign, {signals} online"
        return f"{'Officer-confirmed' if incident.verdict is Verdict.CONFIRMED else 'Unverified'} reports of {signals}"

    def place(self, incident: Incident) -> str:
        return ", ".join(self.quote(name) for name in (incident.place, incident.country) if name)

    def headline(self, item: Item) -> str:
        incident = item.notice.incident
        severity = "" if _is_back(incident) else f" ({incident.severity} severity)"
        return f"{_lead(item)}{self.event(incident)}: {self.place(incident)}{severity}"

    def _standing(self, item: Item) -> str:
        incident = item.notice.incident
        if _is_back(incident):
            return "What happened during the silence may have gone unseen."
        if incident.status is Status.CLOSED:
            return "The posts have died down. This is no all-clear."
        return f"{_NEWS.get(item.notice.change, '') if item.references else ''} {_MEANING[incident.kind]}".strip()

    def details(self, item: Item) -> list[str]:
        incident = item.notice.incident
        times = f"Raised {_moment(incident.raised_ms)}. As of {_moment(incident.updated_ms)}."
        if item.step is Step.CANCEL:
            return [_NEWS[item.notice.change], times]
        lines = {
            "This has been overtaken: a later message follows.": item.superseded,
            self._standing(item): True,
            _counts(incident): True,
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
                gist = _NEWS[item.notice.change] if item.step is Step.CANCEL else _counts(incident)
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
        whose = f" for {self.quote(message.period.name)}" if message.period.name else ""
        return f"{late}Tocsin digest{whose}: {', '.join(counts)}{blind}"

    def body(self, message: Message) -> str:
        lines = ["This message is late. Read its times: things may have changed since."] * message.late
        if message.alert:
            lines += [*self.details(message.alert), f"Incident {message.alert.notice.incident.id}"]
        elif message.period:
            lines += self._digest(message.items, message.period)
        else:
            lines.append("This is only a test. Nothing has happened.")
        return "\n".join([*lines, "", CAVEAT, f"Message {message.id}"])
