"""The map itself: its controls, its layers and its legend."""

import asyncio
from collections.abc import Iterable

from tocsin.alerts.incident import Incident
from tocsin.geo.places import Place
from tocsin.web.dashboard import alerts, kit, labels, words
from tocsin.web.dashboard.canvas import Canvas, Point, Shape
from tocsin.web.dashboard.frame import Frame
from tocsin.web.dashboard.kit import Region, Switch, div, tag
from tocsin.web.dashboard.search import Search
from tocsin.web.dashboard.watch import shading
from tocsin.web.dashboard.watch.address import Address, Go
from tocsin.web.service import maps
from tocsin.web.service.maps import Layer, View

_OVERVIEW_ZOOM, _ALERT_ZOOM, _TOWN_ZOOM = 7, 6, 8
_LAPTOP_REM = 14
_VIEWS = {View.LEVEL.value: "Level", View.CHANGE.value: "Change"}


def _no_data(known: tuple[bool, bool]) -> None:
    covered, scored = known
    if not covered:
        kit.empty("No data for this week", "No feed brought any post. That is not calm. Choose another week.")
    elif not scored:
        kit.empty("No data for this signal", "The model that scored this week lacks it. Choose another signal or week.")


class Atlas:
    def __init__(self, frame: Frame, address: Address, go: Go) -> None:
        self._frame, self._go, self._placed = frame, go, address.position is not None
        self._asked: object = None
        self._named: object = None
        self._names: list[Shape] = []
        self._naming = asyncio.Lock()
        self._options: dict[str, kit.Tag] = {}
        self.layer: Layer | None = None
        with div("atlas") as self._element:
            with div("toolbar"):
                self.search = Search(frame, self._visit)
                self._signals = Region(div(), self._signal_choice)
                self._views = Switch("Shading", _VIEWS, lambda view: go(view=View(view)))
            self.canvas = Canvas(frame.site.settings, self._moved, address.position)
            self.canvas.map.on("pick", lambda event: self._pick(str(event.args)))
            kit.icon_button("zoom_out_map", "Show everything").classes("overview").on("click", self.overview, [])
            self._gap = Region(div("no-data"), _no_data)
            self._legend = Region(div("legend"), shading.legend)

    def _signal_choice(self, signals: list[str]) -> None:
        self._options = {}
        with tag("select", aria_label="Signal") as select:
            for tone, label in {"report": "Reports", "warning": "Warning signs", "other": "Other signals"}.items():
                if own := [signal for signal in signals if self._frame.tone(signal) == tone]:
                    with tag("optgroup", label=label):
                        self._options |= {one: tag("option", "", words.signal(one), value=one) for one in own}
        kit.on_value(select, "change", lambda signal: self._go(signal=signal))

    async def _moved(self) -> None:
        if (seen := self.canvas.viewport) and self._placed:
            await self._go(lat=round(seen.lat, 3), lon=round(seen.lon, 3), zoom=seen.zoom)
        else:
            await self._go()

    async def _pick(self, key: str) -> None:
        name, _, value = key.partition("=")
        picked = Address.parse({name: value})
        await self._go(alert=picked.alert, cell=picked.cell)

    async def _visit(self, town: Place) -> None:
        self.centre((town.lat, town.lon), _TOWN_ZOOM)
        grid = await self._frame.read(lambda site: site.store.grid())
        await self._go(cell=grid.cell(town.lat, town.lon))

    def centre(self, point: Point, least_zoom: int = _ALERT_ZOOM) -> None:
        if seen := self.canvas.viewport:
            self._placed = True
            self.canvas.fit([point], max(seen.zoom, least_zoom))

    async def overview(self) -> None:
        if self.layer:
            whole = await self._frame.read(maps.layer, self.layer.week, self.layer.signal, square_deg=1)
            corners = [(at.south, at.west) for at in whole.squares] + [(at.north, at.east) for at in whole.squares]
            self._placed = self._placed or bool(corners)
            self.canvas.fit(corners, _OVERVIEW_ZOOM)

    async def shade(self, signals: list[str], signal: str, view: View, week: str, stamp: object) -> None:
        """The layer is read again when `stamp` changes."""
        self._signals.show(signals)
        for name, option in self._options.items():
            kit.set_attributes(option, selected=name == signal)
        self._views.show(view)
        if (seen := self.canvas.viewport) and (asked := (week, signal, view, seen, stamp, self._placed)) != self._asked:
            square_deg = maps.square_deg_at(seen.zoom) * seen.rem / _LAPTOP_REM
            layer = await self._frame.read(maps.layer, week, signal, view, seen.box, square_deg)
            self.layer, self._asked = layer, asked
            kit.set_attributes(self._element, data_tone=self._frame.tone(signal), data_week=week, data_signal=signal)
            if self._placed:  # or the world's coarse squares would fill the first view
                self.canvas.draw("squares", shading.boxes(layer))
            self._legend.show((signal, view, layer.square_deg))
            self._gap.show((layer.hours_covered > 0, layer.scored))

    async def mark(
        self, listed: Iterable[Incident], selected: str | None, outline: list[Shape], at: Point | None
    ) -> None:
        """`at` is where the selection is, for a link that gives no position."""
        if not self.canvas.viewport:
            return
        if not self._placed and at:
            self.centre(at)
        elif not self._placed:
            await self.overview()
        pins, self._names = alerts.marks(listed, selected)
        self.canvas.draw("pins", pins)
        self.canvas.draw("selection", outline)

    async def name_places(self) -> None:
        """The first call waits for the gazetteer to load, which the queue and the squares should not."""
        async with self._naming:
            seen, names = self.canvas.viewport, self._names
            if seen and (seen, names) != self._named:
                self.canvas.draw("names", await self._frame.read(labels.labels, seen, names))
                self._named = seen, names
