"""The shift brief: one printable page to hand over."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime

from tocsin.alerts.delivery.wording import CAVEAT
from tocsin.alerts.incident import Incident, Kind
from tocsin.store.activity import activity
from tocsin.web.dashboard import alerts, kit, labels, words
from tocsin.web.dashboard.canvas import Canvas
from tocsin.web.dashboard.condition import condition
from tocsin.web.dashboard.feeds import feeds_of
from tocsin.web.dashboard.frame import Frame
from tocsin.web.dashboard.kit import div, span, tag
from tocsin.web.dashboard.pulse import Beat
from tocsin.web.service import review
from tocsin.web.site import Site
from tocsin.weeks import HOUR_MS

_PERIODS = {"8": "8 hours", "12": "12 hours", "24": "24 hours", "168": "7 days"}
_HEADINGS = {Kind.REPORT: "Reports", Kind.WARNING: "Warning signs", Kind.FEED: "Feed alerts"}
_INPUT = "%Y-%m-%dT%H:%M"
_FIXED = dict.fromkeys(
    ("zoomControl", "dragging", "scrollWheelZoom", "doubleClickZoom", "touchZoom", "keyboard"), False
)


def _until_ms(text: str, beat: Beat) -> int:
    """An archive has no present, so its brief ends a shift after its last alert."""
    with suppress(ValueError):
        return min(max(int(datetime.strptime(text, _INPUT).replace(tzinfo=UTC).timestamp()) * 1000, 0), beat.now_ms)
    if beat.is_archive and beat.feeds.latest_ms:
        return (
            min(beat.last_alert.raised_ms + 6 * HOUR_MS, beat.feeds.latest_ms)
            if beat.last_alert
            else beat.feeds.latest_ms
        )
    return beat.now_ms


def _coverage(site: Site, first_ms: int, last_ms: int) -> tuple[int, int]:
    """How many of the hours that ended in the period had any post, and how many there are."""
    hours = range(first_ms // HOUR_MS, last_ms // HOUR_MS)
    return len(activity(site.store, hours)), len(hours)


def _entry(alert: Incident, notes: list[str]) -> None:
    with div(f"entry {alert.kind if alerts.stands(alert) else 'still'}"):
        span(f"glyph {alert.kind}")
        with div("line"):
            tag("a", "place", words.WORDING.place(alert), href=f"/?alert={alert.id}", dir="auto")
            span("event", words.WORDING.event(alert))
            alerts.badges(alert)
            alerts.severity(alert)
        shared = f" {alert.coordinated:.0%} of its posts look coordinated." if alert.coordinated else ""
        when = (
            f"Silent {words.silence(alert)}" if alert.kind is Kind.FEED else f"Raised {words.moment(alert.raised_ms)}"
        )
        tag("p", "soft", f"{when}. {words.surge(alert)}.{shared} {alert.id}")
        for note in notes:
            tag("p", "", note)


class Brief:
    """It is drawn once: a page that is being read or printed should hold still."""

    def __init__(self, frame: Frame, query: Mapping[str, str]) -> None:
        self._frame, self._until = frame, query.get("until", "")
        self._hours = query["hours"] if query.get("hours") in _PERIODS else "12"
        self._listed: list[Incident] | None = None
        frame.main.classes("page brief")
        frame.follow(self._follow)

    async def _follow(self, beat: Beat) -> None:
        if self._listed is not None:
            return
        last_ms = _until_ms(self._until, beat)
        first_ms = last_ms - int(self._hours) * HOUR_MS
        listed = alerts.by_urgency(one for one in beat.alerts.values() if alerts.in_shift(one, first_ms, last_ms))
        notes: dict[str, list[str]] = {}
        for ruling in await self._frame.act(review.rulings):
            notes.setdefault(ruling.subject, []).append(f"{words.ruling(ruling)}. {ruling.note}")
        covered = await self._frame.read(_coverage, first_ms, last_ms)
        self._listed = listed
        with self._frame.main:
            self._controls(last_ms)
            with tag("article", "paper"):
                self._head(beat, first_ms, last_ms, covered)
                if any(alerts.marks(listed)):
                    self._canvas = Canvas(self._frame.site.settings, self._mark, options=_FIXED)
                    self._fitted = False
                for kind, heading in _HEADINGS.items():
                    own = [alert for alert in listed if alert.kind is kind]
                    with tag("section"):
                        tag("h2", "", f"{heading} ({sum(map(alerts.stands, own))})")
                        tag("p", "soft", words.MEANINGS[kind] if own else "None in this period.")
                        for alert in own:
                            _entry(alert, notes.get(alert.id, []))
                with tag("footer"):
                    for blank in ("Handed over by", "Taken over by", "Time"):
                        span("blank", blank)
                    tag("p", "soft", f"{CAVEAT} A lack of alerts is no all-clear.")

    def _controls(self, last_ms: int) -> None:
        until = f"{datetime.fromtimestamp(last_ms // 1000, UTC):{_INPUT}}"
        with tag("form", "controls", method="get"):
            kit.select(_PERIODS, self._hours, name="hours", aria_label="Period")
            span("soft", "up to")
            # Only an end that was chosen goes into the URL, or a reload would never bring the brief up to date.
            end = tag("input", type="datetime-local", defaultValue=until, aria_label="End, in UTC")
            kit.set_attributes(end, name="until" if self._until else None)
            end.on("input", js_handler="(event) => { event.target.name = 'until' }")
            span("soft", "UTC")
            tag("button", "action", "Show")
            tag("button", "action strong", "Print", type="button").on("click", js_handler="() => print()")

    def _head(self, beat: Beat, first_ms: int, last_ms: int, covered: tuple[int, int]) -> None:
        with tag("header"):
            tag("h1", "", "EXERCISE · " * beat.feeds.exercise + "Shift brief")
            tag("p", "", f"{words.period(first_ms, last_ms)} UTC")
        standing = list(filter(alerts.stands, self._listed or ()))
        with div("figures"):
            for kind, name in words.KINDS.items():
                number = sum(alert.kind is kind for alert in standing)
                kit.figure(f"{number:,}", name.lower() + "s" * (number != 1), f"{kind} lead" if number else "")
            kit.figure(f"{sum(map(alerts.is_new, standing)):,}", "open with no verdict")
            kit.figure(f"{covered[0]} of {covered[1]}", "hours had posts", "doubt" * (covered[0] < covered[1]))
        state, feeds = (
            condition(beat),
            ", ".join(f"{feed.name} ({feed.state[0].lower()}{feed.state[1:]})" for feed in feeds_of(beat)),
        )
        facts = {"Drawn up": f"{words.moment(beat.now_ms)} UTC. Statuses and verdicts are as of then."}
        kit.facts(facts | {"Feeds": f"{state.summary}. Sources: {feeds}." if feeds else state.summary})

    async def _mark(self) -> None:
        pins, names = alerts.marks(self._listed or ())
        if not self._fitted:
            self._fitted = True
            self._canvas.fit(alerts.points(self._listed or ()), 6)
        elif seen := self._canvas.viewport:
            self._canvas.draw("pins", pins)
            self._canvas.draw("names", await self._frame.read(labels.labels, seen, names))
