"""The panel for whatever is selected."""

import asyncio

from tocsin.alerts.incident import Incident
from tocsin.web.dashboard import alerts, kit
from tocsin.web.dashboard.canvas import Point, Shape
from tocsin.web.dashboard.frame import Frame
from tocsin.web.dashboard.pulse import Beat
from tocsin.web.dashboard.watch import sheet
from tocsin.web.dashboard.watch.address import Address, Go
from tocsin.web.dashboard.watch.alert_detail import AlertDetail
from tocsin.web.dashboard.watch.cell_detail import CellDetail


class Detail:
    def __init__(self, frame: Frame, go: Go) -> None:
        self._frame, self._go = frame, go
        self._subject: object = None
        self._picked: object = None
        self._sheet: AlertDetail | CellDetail | None = None
        self._alert: Incident | None = None
        self._where: tuple[list[Shape], Point | None] = [], None
        self._element = kit.tag("aside", "detail", aria_label="Details", tabindex=-1)
        self._loading = asyncio.Lock()

    def _missing(self, title: str, advice: str) -> None:
        with sheet.heading(self._go):
            kit.empty(title, advice)

    async def select(
        self, address: Address, alert: Incident | None, week: str | None, signal: str
    ) -> tuple[list[Shape], Point | None]:
        """Returns the selection's outline on the map, and its centre."""
        cell = (address.cell, week, signal) if address.cell and week and not address.alert else None
        self._alert = alert
        if (subject := (address.alert, alert is None, cell)) != self._subject:
            grid = await self._frame.read(lambda site: site.store.grid())
            self._subject, self._sheet, self._where = subject, None, ([], None)
            self._loading = asyncio.Lock()
            if (picked := (address.alert, address.cell)) != self._picked:
                self._picked = picked
                kit.call(self._element, "focus()")
            kit.set_attributes(self._element, data_tone=alert.kind if alert else self._frame.tone(signal))
            with self._element.clear():
                if alert:
                    self._sheet = AlertDetail(self._frame, alert, self._go)
                elif address.alert:
                    self._missing("No such alert", "A later scan may have replaced it. Look for its place under All.")
                elif cell and cell[0] > grid.rows * grid.columns:
                    self._missing("No such cell", "The link may be damaged. Pick a square on the map.")
                elif cell:
                    self._sheet, (row, column) = CellDetail(self._frame, *cell, self._go), grid.position(cell[0])
                    corners = grid.point(row, column), grid.point(row + 1, column + 1)
                    self._where = [Shape("box", corners, "selection")], grid.centre(cell[0])
        if alert and isinstance(self._sheet, AlertDetail):
            self._sheet.show(alert)
            for centre in alerts.points([alert]):
                return [Shape("ring", centre, "selection", radius_km=alert.radius_km)], centre
        return self._where

    async def load(self, beat: Beat) -> None:
        """The slow part, which nothing else should wait for."""
        shown, alert = self._sheet, self._alert
        async with self._loading:
            if isinstance(shown, CellDetail):
                await shown.load(beat)
            elif shown and alert:
                await shown.load(alert, beat.now_ms)
