"""Keeps the queue, the map, the weeks, the detail and the URL in step."""

import asyncio
from collections.abc import Mapping

from msgspec.structs import replace
from nicegui import ui
from nicegui.events import KeyEventArguments

from tocsin.alerts.incident import Incident
from tocsin.web.dashboard import alerts, kit
from tocsin.web.dashboard.frame import Frame
from tocsin.web.dashboard.pulse import Beat
from tocsin.web.dashboard.watch.address import Address
from tocsin.web.dashboard.watch.atlas import Atlas
from tocsin.web.dashboard.watch.detail import Detail
from tocsin.web.dashboard.watch.queue import Queue
from tocsin.web.dashboard.watch.timeline import Timeline

_RESHADE_MS = 10_000


class Watch:
    def __init__(self, frame: Frame, query: Mapping[str, str]) -> None:
        self._frame, self._address = frame, Address.parse(query)
        self._beat: Beat | None = None
        self._drawing = asyncio.Lock()
        self._title = ""
        with frame.main.classes("watch"):
            self._queue = Queue(self.go)
            with kit.tag("section", "middle", aria_label="Map"):
                self._atlas = Atlas(frame, self._address, self.go)
                self._timeline = Timeline(self.go)
            self._detail = Detail(frame, self.go)
        ui.keyboard(self._key, repeating=False, ignore=["input", "select", "textarea"])
        frame.follow(self._follow)

    def _alert(self, beat: Beat) -> Incident | None:
        return beat.alerts.get(self._address.alert or "")

    def _week(self, beat: Beat) -> str | None:
        if self._address.week in beat.calendar.weeks:
            return self._address.week
        alert = self._alert(beat)
        if alert and not alerts.is_open(alert) and alerts.week_of(alert) in beat.calendar.weeks:
            return alerts.week_of(alert)
        return beat.home_week

    def _signal(self, beat: Beat) -> str:
        signals, chosen = beat.calendar.signals, self._alert(beat)
        wanted = (self._address.signal, chosen and chosen.signal, *self._frame.site.settings.report_signals, *signals)
        return next((signal for signal in wanted if signal and signal in signals), "")

    async def go(self, **changes: object) -> None:
        before, beat = self._address, self._beat
        if changes.get("alert"):
            # The map turns to the alert's own week and signal.
            changes |= {"cell": None, "week": None, "signal": None}
        elif beat and before.alert and (changes.get("cell") or "alert" in changes):
            # On an archive, or for a cell, the map stays as the alert left it. A live watch returns to the present.
            stay = (
                {"week": self._week(beat), "signal": self._signal(beat)}
                if beat.is_archive or changes.get("cell")
                else {}
            )
            changes |= {"alert": None, **stay}
        self._address = replace(before, **changes)
        # The button that was clicked may be gone before this ends.
        with self._frame.main:
            if self._address != before:
                ui.navigate.history.replace(self._address.url)
            if beat and changes.get("alert") and (alert := self._alert(beat)) and alert.lat is not None:
                self._atlas.centre((alert.lat, alert.lon or 0))
            await self._draw()

    async def _follow(self, beat: Beat) -> None:
        self._beat = beat
        new = sum(map(alerts.is_new, beat.alerts.values()))
        if (title := f"({new}) Tocsin" if new else "Tocsin") != self._title:
            ui.page_title(title)
            self._title = title
        await self._draw()

    async def _draw(self) -> None:
        async with self._drawing:
            if not (beat := self._beat):
                return
            address, week, signal, alert = self._address, self._week(beat), self._signal(beat), self._alert(beat)
            self._queue.show(beat, address, week)
            self._timeline.show(beat, week)
            outline, centre = await self._detail.select(address, alert, week, signal)
            if week and signal:
                await self._atlas.shade(beat.calendar.signals, signal, address.view, week, beat.now_ms // _RESHADE_MS)
            if layer := self._atlas.layer:
                self._timeline.show_coverage(week or "", layer.hours_covered)
            await self._atlas.mark(alerts.of_week(beat.alerts.values(), week), address.alert, outline, centre)
        await self._detail.load(beat)

    async def _key(self, event: KeyEventArguments) -> None:
        if not event.action.keydown or event.modifiers.ctrl or event.modifiers.meta:
            return
        listed, key = [alert.id for alert in self._queue.listed], event.key.name
        if key in ("j", "k") and listed:
            at = listed.index(self._address.alert) + (1 if key == "j" else -1) if self._address.alert in listed else 0
            await self.go(alert=listed[min(max(at, 0), len(listed) - 1)])
        elif key in (",", "."):
            await self._timeline.step(1 if key == "." else -1)
        elif key == "Escape":
            await self.go(alert=None, cell=None)
        elif key == "f":
            self._atlas.search.focus()
        elif key == "0":
            await self._atlas.overview()
