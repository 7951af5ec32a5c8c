"""The week slider, over a strip that shows where the alerts and the gaps are."""

from collections import Counter
from itertools import groupby

from nicegui import ui

from tocsin.alerts.incident import Kind
from tocsin.web.dashboard import alerts, kit, words
from tocsin.web.dashboard.kit import Region, div, span, tag
from tocsin.web.dashboard.pulse import Beat
from tocsin.web.dashboard.watch.address import Go
from tocsin.weeks import HOUR_MS, WEEK_HOURS, hours_of, monday

_STEP_S = 1.2
_TICKS = 6

Strip = list[tuple[str, bool, list[int]]]
"""Each week, whether it has posts, and its alerts of each kind."""


def _strip(weeks: Strip) -> None:
    """Weeks with nothing to show share a column: one stray post from 1970 would otherwise cost thousands."""
    most = max([4, *(sum(counts) for _, _, counts in weeks)])
    every = -(-len(weeks) // _TICKS)
    ticks = {week for week, _, _ in weeks[: len(weeks) - (every - 1) // 2 : every]}
    for _, alike in groupby(weeks, lambda one: one[0] if one[0] in ticks or any(one[2]) else one[1]):
        (week, covered, counts), *rest = alike
        with div("week" if covered else "week gap").style(f"flex: {1 + len(rest)}") as column:
            if week in ticks:
                tick = f"{monday(week):%b %Y}" if every > 4 else f"{monday(week):%d %b}".lstrip("0")
                kit.set_attributes(column, data_tick=tick)
            for kind, count in zip(Kind, counts, strict=True):
                if count:
                    div(kind).style(f"height: {count / most:.0%}")


class Timeline:
    def __init__(self, go: Go) -> None:
        self._go, self._at, self._follows = go, 0, True
        self._weeks: list[str] = []
        with tag("section", "timeline", aria_label="Weeks") as self._element:
            with div("transport"):
                kit.icon_button("chevron_left", "Week before").on("click", lambda: self.step(-1), [])
                self._play = kit.icon_button("play_arrow", "Play the weeks").on("click", self.play, [])
                kit.icon_button("chevron_right", "Week after").on("click", lambda: self.step(1), [])
            with div("when"):
                self._days = tag("strong")
                self._note = span("soft")
            with div("track", title="Bars: alerts raised in each week. Hatching: no posts.") as self._track:
                self._strip = Region(div("strip", aria_hidden="true"), _strip)
                self._slider = ui.slider(min=0, max=1, value=0, on_change=lambda event: self._slid(event.value))
                self._slider.props["aria-label"] = "Week"
            self._latest = kit.button("Back to now", lambda: go(week=None), "action strong")
            self._latest.visible = False
            self._player = ui.timer(_STEP_S, self._advance, active=False, immediate=False)

    async def _slid(self, at: float | None) -> None:
        if at is not None and int(at) != self._at:
            await self.step(int(at) - self._at)

    async def step(self, by: int) -> None:
        if self._weeks:
            self._at = min(max(self._at + by, 0), len(self._weeks) - 1)
            following = self._follows and self._at == len(self._weeks) - 1
            await self._go(week=None if following else self._weeks[self._at])

    def _playing(self, active: bool) -> None:
        self._player.active, self._play.text = active, "pause" if active else "play_arrow"
        kit.set_attributes(self._play, aria_pressed=active)

    async def play(self) -> None:
        self._playing(not self._player.active)
        if self._player.active and self._at == len(self._weeks) - 1:
            await self.step(-self._at)

    async def _advance(self) -> None:
        await self.step(1)
        if self._at >= len(self._weeks) - 1:
            self._playing(False)

    def show(self, beat: Beat, week: str | None) -> None:
        self._element.visible = week is not None
        if week is None:
            return
        self._weeks, self._follows = beat.calendar.weeks, not beat.is_archive
        self._at, last = self._weeks.index(week), len(self._weeks) - 1
        raised = Counter((alerts.week_of(alert), alert.kind) for alert in beat.alerts.values() if alerts.stands(alert))
        covered = set(beat.calendar.covered)
        self._strip.show([(one, one in covered, [raised[one, kind] for kind in Kind]) for one in self._weeks])
        if self._track.style.get("--weeks") != str(last + 1):
            self._track.style(f"--weeks: {last + 1}")
            self._slider.props["max"] = max(last, 1)
        self._slider.value = self._at
        self._days.text = words.days_of(week)
        self._latest.visible = self._follows and self._at < last

    def show_coverage(self, week: str, covered_h: int, now_ms: int) -> None:
        passed_h = max(min(-(-now_ms // HOUR_MS) - hours_of(week).start, WEEK_HOURS), covered_h)
        self._note.text = f"Posts in {covered_h} of {passed_h} hours" + " so far" * (passed_h < WEEK_HOURS)
