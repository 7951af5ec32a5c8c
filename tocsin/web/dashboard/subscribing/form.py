"""The form for a new subscription."""

from collections.abc import Callable, Mapping
from typing import Any

from tocsin.alerts.delivery import areas
from tocsin.alerts.delivery.areas import Area
from tocsin.alerts.delivery.subscription import Channel, Daily, Email, Service, Webhook, Wish
from tocsin.alerts.incident import Severity
from tocsin.errors import InputError
from tocsin.settings import Settings
from tocsin.web.dashboard import kit, words
from tocsin.web.dashboard.kit import div, span, tag

_CHANNELS: dict[str, tuple[str, Callable[[str], Channel]]] = {
    "email": ("E-mail", Email),
    "apprise": ("Chat (Apprise URL)", Service),
    "webhook": ("Webhook", Webhook),
    "cap": ("CAP receiver", lambda url: Webhook(url, cap=True)),
}
_AREAS = {"drawn": "The area on the map", "countries": "Countries", "everywhere": "Everywhere"}
SEVERITIES = {"low": "Any severity", "medium": "Medium and high", "high": "High only"}
_DIGESTS = {"": "At once"} | {str(hour): f"Daily, {hour:02}:00 UTC" for hour in range(24)}


def _field(label: str, classes: str = "") -> kit.Tag:
    with tag("label", f"field {classes}") as field:
        span("", label)
    return field


def _tick(name: str, label: str) -> None:
    with tag("label", "tick"):
        tag("input", type="checkbox", name=name, defaultChecked=True)
        span("", label)


def build(settings: Settings, on_submit: Callable[[dict[str, str]], Any]) -> kit.Tag:
    with kit.form("wish", on_submit) as form:
        with _field("Name"):
            tag("input", name="name", maxlength=80, placeholder="Aleppo field office", dir="auto")
        with _field("Where"):
            kit.select(_AREAS, name="where")
        with _field("Countries", "countries whole"):
            tag("input", name="countries", placeholder="Syria, IQ, Lebanon")
        for legend, signals in (("Reports", settings.report_signals), ("Warning signs", settings.warning_signals)):
            with tag("fieldset", "field"):
                tag("legend", "", legend)
                for signal in signals:
                    _tick(f"signal:{signal}", words.signal(signal))
        with _field("Severity"):
            kit.select(SEVERITIES, name="severity")
        with _field("When"):
            kit.select(_DIGESTS, name="digest")
        with _field("Send by"):
            kit.select({name: text for name, (text, _) in _CHANNELS.items()}, name="channel")
        with _field("Address or URL"):
            tag("input", name="target", required=True, autocomplete="off", spellcheck="false")
        with div("line whole"):
            _tick("feed_alerts", "Tell me when feeds go silent")
            tag("button", "action strong", "Subscribe")
    return form


def wish(fields: Mapping[str, str], settings: Settings, drawn: Callable[[], Area]) -> Wish:
    watched = settings.report_signals + settings.warning_signals
    if not (signals := tuple(signal for signal in watched if f"signal:{signal}" in fields)):
        raise InputError("No signal is ticked. Tick at least one.")
    if fields["where"] == "countries":
        if not (names := list(filter(None, map(str.strip, fields["countries"].split(","))))):
            raise InputError("No country is named. Give English names or codes such as SY, with commas between them.")
        area: Area = areas.countries(names)
    else:
        area = areas.Everywhere() if fields["where"] == "everywhere" else drawn()
    return Wish(
        channel=_CHANNELS[fields["channel"]][1](fields["target"].strip()),
        name=fields["name"].strip(),
        area=area,
        signals=() if signals == watched else signals,
        severity=Severity(fields["severity"]),
        feed_alerts="feed_alerts" in fields,
        digest=Daily(int(fields["digest"])) if fields["digest"] else None,
    )
