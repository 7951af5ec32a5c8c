"""A message as an alert in the Common Alerting Protocol, version 1.2."""

from xml.etree.ElementTree import Element, SubElement, tostring

from tocsin.alerts.delivery.message import Item, Message, Step
from tocsin.alerts.delivery.wording import CAVEAT, Wording, plain
from tocsin.alerts.incident import Change, Incident, Kind, Severity, Status, Verdict, timestamp
from tocsin.weeks import HOUR_MS, WEEK_HOURS

NAMESPACE = "urn:oasis:names:tc:emergency:cap:1.2"
MEDIA_TYPE = "application/cap+xml"
_TYPES = {Step.NEW: "Alert", Step.UPDATE: "Update", Step.CANCEL: "Cancel"}
_WORDING = Wording()
_OPEN_H = WEEK_HOURS + 24
"""A receiver forgets what has expired, and the next word on an open incident may be its weekly reminder."""


def _time(time_ms: int) -> str:
    return timestamp(time_ms).replace("Z", "-00:00")


def _add(parent: Element, **children: str | None) -> Element:
    """In the order given, which the schema prescribes."""
    for name, text in children.items():
        if text:
            SubElement(parent, name).text = text
    return parent


def _is_over(item: Item) -> bool:
    return item.step is Step.CANCEL or item.notice.incident.status is not Status.OPEN


def _assessment(item: Item) -> dict[str, str]:
    incident = item.notice.incident
    over = _is_over(item)
    stale = over or item.late or item.superseded or item.notice.change is Change.ONGOING
    fresh_report = incident.kind is Kind.REPORT and not stale
    # CAP's Minor means no known threat to life, which few posts about violence do not show.
    severity = "Severe" if incident.severity is Severity.HIGH and incident.kind is Kind.REPORT else "Moderate"
    certainty = "Likely" if incident.verdict is Verdict.CONFIRMED else "Possible"
    return {
        "responseType": "None" if item.step is Step.CANCEL else "Assess" if fresh_report else "Monitor",
        "urgency": "Past" if over else "Immediate" if fresh_report else "Unknown",
        "severity": "Unknown" if incident.kind is Kind.FEED else severity,
        "certainty": "Unlikely" if item.step is Step.CANCEL else certainty,
    }


def _describe(info: Element, incident: Incident) -> None:
    for name in ("kind", "signal", "severity", "status", "observed", "expected"):
        _add(SubElement(info, "parameter"), valueName=f"tocsin:{name}", value=plain(str(getattr(incident, name))))
    if incident.lat is not None:
        area = _add(
            SubElement(info, "area"),
            areaDesc=_WORDING.place(incident) or "Unnamed place",
            circle=f"{incident.lat:.4f},{incident.lon:.4f} {incident.radius_km:.1f}",
        )
        if incident.country:
            _add(SubElement(area, "geocode"), valueName="ISO 3166-1 alpha-2", value=plain(incident.country))


def document(message: Message, sender: str) -> bytes:
    """Of an alert or a test. CAP has no digests."""
    item = message.alert
    earlier = item.references if item else ()
    root = _add(
        Element("alert", xmlns=NAMESPACE),
        identifier=message.id,
        sender=sender,
        sent=_time(message.time_ms),
        status="Test" if not item else "Exercise" if item.notice.incident.exercise else "Actual",
        msgType=_TYPES[item.step if item else Step.NEW],
        scope="Restricted",
        restriction="For subscribers only. Not for public warning without verification.",
        note=CAVEAT,
        references=" ".join(f"{sender},{one.id},{_time(one.time_ms)}" for one in earlier),
        incidents=item.notice.incident.id if item else None,
    )
    info = _add(
        SubElement(root, "info"),
        language="en",
        category="Security" if item and item.notice.incident.kind is not Kind.FEED else "Other",
        event=_WORDING.event(item.notice.incident) if item else "Test",
        **_assessment(item) if item else dict.fromkeys(("urgency", "severity", "certainty"), "Unknown"),
        expires=_time(message.time_ms + (_OPEN_H if item and not _is_over(item) else 24) * HOUR_MS),
        senderName="Tocsin",
        headline=_WORDING.title(message),
        description=_WORDING.body(message),
    )
    if item:
        _describe(info, item.notice.incident)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))
