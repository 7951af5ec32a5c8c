"""One alert: what it claims, how sure that is, its evidence, and the officer's verdict."""

from tocsin.alerts.incident import Incident, Kind, Status, Verdict
from tocsin.alerts.triage import MAX_NOTE_CHARS, Ruling
from tocsin.web.access import Right
from tocsin.web.dashboard import alerts, kit, words
from tocsin.web.dashboard.frame import Frame
from tocsin.web.dashboard.kit import Region, div, span, tag
from tocsin.web.dashboard.watch import sheet
from tocsin.web.dashboard.watch.address import Go
from tocsin.web.dashboard.watch.chart import chart, placeholder
from tocsin.web.dashboard.watch.evidence import Evidence
from tocsin.web.service import history, review
from tocsin.weeks import HOUR_MS

_VERDICTS = {
    Verdict.ACKNOWLEDGED: ("Acknowledge", "Someone is looking. Subscribers hear nothing."),
    Verdict.CONFIRMED: ("Confirm", "It is true. Subscribers hear that it is verified."),
    Verdict.DISMISSED: ("Dismiss", "It needs no attention. Subscribers hear only of its end."),
    Verdict.RETRACTED: ("Retract", "It is false. Subscribers hear that it is cancelled."),
}
_TOLD = (Verdict.CONFIRMED, Verdict.RETRACTED)


def _title(alert: Incident) -> None:
    with div("line"):
        span(f"glyph {alert.kind}")
        span("event", words.WORDING.event(alert))
    with tag("h2"):
        tag("bdi", "", words.WORDING.place(alert))
    with div("line"):
        alerts.severity(alert)
        alerts.badges(alert)
        span("soft", f"raised {words.moment(alert.raised_ms)}")


def _claim(alert: Incident) -> None:
    tag("p", "meaning", words.meaning(alert))
    with div("figures"):
        kit.figure(
            f"{alert.observed:,}", f"{'posts' if alert.kind is Kind.FEED else 'voices'} in {alert.window_h} h", "lead"
        )
        kit.figure(words.expected(alert.expected), "expected")
        if alert.kind is not Kind.FEED:
            kit.figure(f"{alert.voices:,}", "voices in all")
            sheet.coordinated(alert.coordinated)
    if alert.kind is Kind.FEED:
        tag("a", "", "See the health of the feeds", href="/health")


def _facts(alert: Incident) -> None:
    if alert.kind is Kind.FEED:
        facts = {"Silent": words.silence(alert)}
    else:
        facts = {"Posts": words.period(alert.since_ms, alert.until_ms)}
        placed = (f"{words.count(posts, 'post')} by {basis}" for basis, posts in alert.located.items())
        facts["Placed"] = ", ".join(placed) or "unknown"
    if alert.lat is not None:
        facts["Within"] = f"{alert.radius_km:.0f} km of {alert.lat:.3f}, {alert.lon:.3f}"
    kit.facts(facts | {"Id": alert.id})


def _log(rulings: list[Ruling]) -> None:
    for ruling in rulings:
        with div("ruling"):
            tag("p", "soft", words.ruling(ruling))
            if ruling.note:
                tag("p", "", ruling.note, dir="auto")


class AlertDetail:
    """Its parts are redrawn one by one, so that an update loses neither open evidence nor a half-written note."""

    def __init__(self, frame: Frame, alert: Incident, go: Go) -> None:
        self._frame, self._id = frame, alert.id
        self._read: object = None
        self._buttons: dict[Verdict, kit.Tag] = {}
        self._title = Region(sheet.heading(go), _title)
        with div("body"):
            self._claim = Region(tag("section"), _claim)
            self._chart = Region(tag("section"), chart)
            if alert.kind is not Kind.FEED:
                with self._chart.element:
                    placeholder()
                Evidence(frame, alert.signal, lambda: frame.act(review.evidence, alert.id))
            self._facts = Region(tag("section"), _facts)
            self._log = Region(tag("section", aria_label="Verdicts"), _log)
        if frame.caller.may(Right.TRIAGE):
            with tag("footer", "triage"):
                with tag("form").on("submit.prevent", js_handler="() => {}"):
                    label = "Note for the log (optional)"
                    self._note = tag("input", placeholder=label, aria_label=label, maxlength=MAX_NOTE_CHARS, dir="auto")
                with div("verdicts"):
                    self._buttons = {verdict: self._button(verdict) for verdict in _VERDICTS}

    def _button(self, verdict: Verdict) -> kit.Tag:
        text, effect = _VERDICTS[verdict]
        button = tag("button", f"action {verdict}", text, type="button", title=effect)
        send = f"() => emit(getHtmlElement({self._note.id}).value)"
        return button.on("click", lambda event: self._rule(verdict, str(event.args)), js_handler=send)

    async def _rule(self, verdict: Verdict, note: str) -> None:
        await self._frame.act(review.rule, self._id, verdict, note)
        kit.call(self._note, "form.reset()")
        await self._frame.refresh()

    def show(self, alert: Incident) -> None:
        for region in (self._title, self._claim, self._facts):
            region.show(alert)
        for verdict, button in self._buttons.items():
            barred = alert.verdict in _TOLD and verdict not in _TOLD
            kit.set_attributes(button, aria_pressed=verdict is alert.verdict, disabled=barred)

    async def load(self, alert: Incident, now_ms: int) -> None:
        if (state := (alert, alert.status is Status.OPEN and now_ms // HOUR_MS)) != self._read:
            self._log.show(await self._frame.act(review.rulings, alert.id))
            if alert.kind is not Kind.FEED:
                self._chart.show(await self._frame.read(history.of_alert, alert))
            self._read = state
