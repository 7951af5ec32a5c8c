"""One cell in one week, for one signal."""

from contextlib import suppress

from tocsin.alerts.incident import Incident
from tocsin.errors import InputError
from tocsin.store.counts import CellWeek
from tocsin.web.dashboard import alerts, kit, words
from tocsin.web.dashboard.frame import Frame
from tocsin.web.dashboard.kit import Region, div, span, tag
from tocsin.web.dashboard.pulse import Beat
from tocsin.web.dashboard.watch import sheet
from tocsin.web.dashboard.watch.address import Go
from tocsin.web.dashboard.watch.chart import chart
from tocsin.web.dashboard.watch.evidence import Evidence
from tocsin.web.service import history, places, review
from tocsin.weeks import HOUR_MS, hours_of

_REREAD_S = 60
_ALERTS = 8


class CellDetail:
    def __init__(self, frame: Frame, cell: int, week: str, signal: str, go: Go) -> None:
        self._frame, self._cell, self._week, self._signal, self._go = frame, cell, week, signal, go
        self._read: object = None
        self._title = Region(sheet.heading(go), self._name)
        with div("body"):
            self._counts = Region(tag("section"), self._figures)
            self._chart = Region(tag("section"), chart)
            Evidence(frame, signal, lambda: frame.act(review.cell_evidence, cell, week, signal))
            self._alerts = Region(tag("section"), self._list)

    def _name(self, name: tuple[str, str | None]) -> None:
        span("soft", f"Posts in one cell, scored for {words.signal(self._signal).lower()}")
        with tag("h2"):
            tag("bdi", "", ", ".join(filter(None, name)))
        span("soft", f"{words.days_of(self._week)} · cell {self._cell}")

    def _figures(self, shown: tuple[CellWeek | None, float | None]) -> None:
        counts, share = shown
        if not counts or self._signal not in counts.signals:
            cause = "Its posts were not scored for this signal." if counts else "No post was placed here in this week."
            kit.empty("No data", f"{cause} That is not calm. Try a neighbouring cell or another week.")
            return
        own = counts.signals[self._signal]
        with div("figures"):
            kit.figure(f"{own.voices:,}", "voices in the week", "lead" * (own.voices > 0))
            kit.figure(f"{own.flagged:,}", f"flagged of {words.count(counts.posts, 'post')}")
            if own.flagged:
                sheet.coordinated(share)
        tag("p", "soft", f"Mean score {own.mean:.2f}. Scores are unverified model output.")

    def _link(self, alert: Incident) -> None:
        with kit.button("", lambda: self._go(alert=alert.id), f"related line {alert.kind}"):
            span(f"glyph {alert.kind}")
            span("event", words.WORDING.event(alert))
            span("soft age", words.day(alert.raised_ms))

    def _list(self, raised: list[Incident]) -> None:
        tag("h3", "", "Alerts here")
        for alert in raised:
            self._link(alert)
        tag("p", "soft", "Open one to give your verdict." if raised else "None, so there is nothing to triage.")

    async def load(self, beat: Beat) -> None:
        read, cell = self._frame.read, self._cell
        self._alerts.show([one for one in beat.alerts.values() if cell in one.cells and alerts.stands(one)][:_ALERTS])
        if (state := beat.stamp(_REREAD_S)) == self._read:
            return
        self._title.show(await read(places.name, cell))
        counts = next((one for one in await read(history.by_week, cell) if one.week == self._week), None)
        self._counts.show((counts, await read(history.coordinated, cell, self._week, self._signal) if counts else None))
        last_ms = min(hours_of(self._week).stop * HOUR_MS, beat.feeds.latest_ms or beat.now_ms) - 1
        with suppress(InputError):  # A classifier's class has no hourly history.
            self._chart.show(await read(history.of_cell, cell, self._signal, last_ms=last_ms))
        self._read = state
