"""Keeps the queue, the map, the weeks, the detail and the URL in step."""

import asyncio
from collections.abc import Mapping

from msgspec.structs import replace
from nicegui import ui
from nicegui.events import KeyEventArguments

from tocsin.alerts.incident import Incident, Status
from tocsin.web.dashboard import alerts, kit
from tocsin.web.dashboard.frame import Frame
from tocsin.web.dashboard.pulse import Beat
from tocsin.web.dashboard.watch.address import Address
from tocsin.web.dashboard.watch.atlas import Atlas
from tocsin.web.dashboard.watch.detail import Detail
from tocsin.web.dashboard.watch.queue import Queue
from tocsin.web.dashboard.watch.timeline import Timeline

_RESHADE_S = 10


class Watch:
    def __init__(self, frame: Frame, query: Mapping[str, str]) -> None:
        self._frame, self._address = frame, Address.parse(query)
        self._beat: Beat | None = None
        self._drawing = asyncio.Lock()
        with frame.main.classes("watch"):
            self._queue = Queue(self.go)
            with kit.tag("section", "middle", aria_label="Map"):
                self._atlas = Atlas(frame, self._address, self.go)
                self._timeline = Timeline(self.go)
            self._detail = Detail(frame, self.go)
        ui.keyboard(self._key, repeating=False, ignore=["input", "select", "textarea"])
        frame.follow(self._follow)
        frame.follow(self._fill_in)

    def _alert(self, beat: Beat) -> Incident | None:
        return beat.alerts.get(self._address.alert or "")

    def _week(self, beat: Beat) -> str | None:
        if self._address.week in beat.calendar.weeks:
            return self._address.week
        alert = self._alert(beat)
        if alert and alert.status is not Status.OPEN and alerts.week_of(alert) in beat.calendar.weeks:
            return alerts.week_of(alert)
        return beat.home_week

    def _signal(self, beat: Beat) -> str:
        signals, chosen = beat.calendar.signals, self._alert(beat)
        wanted = (self._address.signal, chosen and chosen.signal, *self._frame.site.settings.report_signals, *signals)
        return next((signal for signal in wanted if signal and signal in signals), "")

    def _with_consequences(self, changes: dict[str, object], beat: Beat) -> dict[str, object]:
        """An alert turns the map to its own week and signal. They stay when it is closed, until others are chosen."""
        if changes.get("alert"):
            return changes | {"cell": None, "week": None, "signal": None}
        week, to_the_present = self._week(beat), changes.get("week", "") is None
        if self._address.alert and ("alert" in changes or "cell" in changes or to_the_present):
            stay = {"week": None if week == beat.home_week else week, "signal": self._signal(beat)}
            return stay | changes | {"alert": None}
        return changes

    async def go(self, **changes: object) -> None:
        before, beat = self._address, self._beat
        self._address = replace(before, **(self._with_consequences(changes, beat) if beat else changes))
        # The button that was clicked may be gone before this ends.
        with self._frame.main:
            if self._address != before:
                ui.navigate.history.replace(self._address.url)
            if beat and changes.get("alert") and (alert := self._alert(beat)):
                for point in alerts.points([alert]):
                    self._atlas.centre(point)
            await self._draw()
            if beat:
                await self._fill_in(beat)

    async def _follow(self, beat: Beat) -> None:
        self._beat = beat
        await self._draw()

    async def _fill_in(self, beat: Beat) -> None:
        """The slow parts."""
        async with self._drawing:  # so that the first beat finds what a link selects
            pass
        await self._detail.load(beat)
        await self._atlas.name_places()

    async def _draw(self) -> None:
        async with self._drawing:
            if not (beat := self._beat):
                return
            address, week, signal, alert = self._address, self._week(beat), self._signal(beat), self._alert(beat)
            self._queue.show(beat, address, week)
            self._timeline.show(beat, week)
            outline, centre = await self._detail.select(address, alert, week, signal)
            if week and signal:
                stamp = beat.stamp(_RESHADE_S), len(beat.alerts)
                await self._atlas.shade(beat.calendar.signals, signal, address.view, week, stamp)
            if layer := self._atlas.layer:
                self._timeline.show_coverage(layer.week, layer.hours_covered, beat.now_ms)
            await self._atlas.mark(alerts.of_week(beat.alerts.values(), week), address.alert, outline, centre)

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
