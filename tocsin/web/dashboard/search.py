"""Finding a town by name."""

from collections.abc import Callable
from typing import Any

from tocsin.geo.places import Place
from tocsin.web.dashboard import kit
from tocsin.web.dashboard.frame import Frame
from tocsin.web.dashboard.kit import Region, div, span, tag
from tocsin.web.service import places

_LONGEST = 80
_RESULTS = 6


class Search:
    def __init__(self, frame: Frame, on_pick: Callable[[Place], Any]) -> None:
        self._frame, self._on_pick, self._query = frame, on_pick, ""
        with kit.form("search", lambda fields: self._pick_first(fields["town"])):
            kit.icon("search")
            named = {"placeholder": "Find a town", "aria_label": "Find a town"}
            self._input = tag("input", type="search", name="town", autocomplete="off", maxlength=_LONGEST, **named)
            kit.on_value(self._input, "input", self._find, throttle_s=0.2)
            self._results: Region[list[Place] | None] = Region(div("results"), self._list)

    def focus(self) -> None:
        kit.call(self._input, "select()")

    def _result(self, town: Place) -> None:
        with kit.button("", lambda: self._pick(town), ""):
            tag("bdi", "", ", ".join(filter(None, (town.name, town.country))))
            span("soft", f"{town.population:,} people" if town.population else "")

    def _list(self, towns: list[Place] | None) -> None:
        for town in towns or ():
            self._result(town)
        if towns == []:
            tag("p", "soft", "No such town. Try another spelling, or a larger town nearby.")

    async def _find(self, query: str) -> list[Place]:
        self._query = query = query.strip()[:_LONGEST]
        towns = await self._frame.read(places.search, query, _RESULTS) if len(query) > 1 else None
        if query == self._query:
            self._results.show(towns)
        return towns or []

    async def _pick_first(self, query: str) -> None:
        if towns := await self._find(query):
            await self._pick(towns[0])

    async def _pick(self, town: Place) -> None:
        self._query = ""
        self._results.show(None)
        kit.call(self._input, "form.reset()")
        with self._results.element:  # The button that was clicked is gone.
            await self._on_pick(town)
