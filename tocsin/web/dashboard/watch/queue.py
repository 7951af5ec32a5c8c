"""The alert queue."""

from collections import Counter

from tocsin.alerts.incident import Incident, Kind, Status
from tocsin.web.dashboard import alerts, kit, words
from tocsin.web.dashboard.kit import Region, Switch, div, span, tag
from tocsin.web.dashboard.pulse import Beat
from tocsin.web.dashboard.watch.address import Address, Go, Scope

_PAGE = 40
_SCOPES = {"open": "Open", "week": "Week", "all": "All"}
_KINDS: dict[str, str] = {Kind.REPORT: "Reports", Kind.WARNING: "Warnings", Kind.FEED: "Feed alerts"}
_NO_ALL_CLEAR = "That is no all-clear: Tocsin hears only what is posted."


def _summary(shown: tuple[Incident, str]) -> None:
    alert, age = shown
    span(f"glyph {alert.kind}", aria_hidden="true")
    with span("line"):
        tag("bdi", "place", words.WORDING.place(alert))
        alerts.severity(alert)
    with span("line"):
        span("event", words.WORDING.event(alert))
        alerts.badges(alert, unless=Status.CLOSED)
    with span("line soft"):
        span("", words.surge(alert))
        span("age", age)


def _group(alert: Incident) -> str:
    return "Open" if alerts.is_open(alert) else "Closed" if alerts.stands(alert) else "Set aside"


def _nothing(reason: str | None) -> None:
    if reason == "unscanned":
        kit.empty("No alerts", "If this archive has not been scanned yet, run `tocsin alerts scan`.")
    elif reason:
        kit.empty(reason, _NO_ALL_CLEAR)


class Queue:
    """A row lives as long as its alert is listed, so an update does not take the keyboard's focus away."""

    def __init__(self, go: Go) -> None:
        self._go, self._limit, self._kind = go, _PAGE, Address().kind
        self._rows: dict[str, tuple[kit.Tag, Region[tuple[Incident, str]]]] = {}
        self.listed: list[Incident] = []
        with tag("section", "queue", aria_label="Alert queue"):
            self._scopes = Switch("Alerts listed", _SCOPES, lambda scope: go(queue=scope), "tabs")
            self._kinds = Switch("Only one kind", _KINDS, self._filter, "kinds")
            for kind, button in self._kinds.buttons.items():
                button.classes(kind)
            with div("rows"):
                self._list = div(aria_live="polite", aria_relevant="additions")
                self._nothing = Region(div(), _nothing)
                self._more = kit.button("Show more", self._show_more, "action more")
                self._more.visible = False
            with div("caveat"):
                tag("p", "", "Alerts and scores are unverified model output.")
                kit.prose("`j` `k` alerts `,` `.` weeks `f` find `Esc` close", "keys")

    async def _filter(self, kind: str) -> None:
        await self._go(kind=None if kind == self._kind else Kind(kind))

    async def _show_more(self) -> None:
        self._limit += _PAGE
        await self._go()

    def _add(self, alert: Incident) -> None:
        with self._list:
            row = kit.button("", lambda: self._go(alert=alert.id), f"alert {alert.kind}", data_alert=alert.id)
        self._rows[alert.id] = row, Region(row, _summary)

    def show(self, beat: Beat, address: Address, week: str | None) -> None:
        every = list(beat.alerts.values())
        scopes = {"open": list(filter(alerts.is_open, every)), "week": alerts.of_week(every, week), "all": every}
        scope: Scope = address.queue or ("all" if beat.is_archive else "open")
        kinds, self._kind = Counter(alert.kind for alert in scopes[scope]), address.kind
        self._scopes.show(scope, {name: len(listed) for name, listed in scopes.items()})
        self._scopes.buttons["week"].text = f"Week {int(week[-2:])}" if week else "Week"
        self._kinds.show(address.kind or "", {kind: kinds[kind] for kind in Kind})
        self.listed = alerts.by_urgency(alert for alert in scopes[scope] if address.kind in (None, alert.kind))
        self._list_rows(self.listed[: self._limit], address.alert, beat.now_ms)
        self._more.visible = len(self.listed) > self._limit
        named = _KINDS[address.kind].lower() if address.kind else "alerts"
        reason = {"open": f"No open {named}", "week": f"No {named} in this week", "all": f"No {named}"}[scope]
        self._nothing.show(None if self.listed else "unscanned" if beat.is_archive and not every else reason)

    def _list_rows(self, listed: list[Incident], selected: str | None, now_ms: int) -> None:
        for gone in self._rows.keys() - {alert.id for alert in listed}:
            self._rows.pop(gone)[0].delete()
        for position, alert in enumerate(listed):
            if alert.id not in self._rows:
                self._add(alert)
            row, summary = self._rows[alert.id]
            if self._list.default_slot.children[position] is not row:
                row.move(target_index=position)
            if alert.id == selected and not row.props.get("aria-current"):
                kit.call(row, "scrollIntoView({block: 'nearest'})")
            elif not selected and row.props.get("aria-current"):
                kit.call(row, "focus({preventScroll: true})")
            kit.set_attributes(row, aria_current=alert.id == selected, data_group=_group(alert))
            summary.show((alert, words.ago(alert.raised_ms, now_ms)))
