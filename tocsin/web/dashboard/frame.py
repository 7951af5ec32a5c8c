"""What surrounds every page: navigation, the state of the feeds, and the beat that keeps it current."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Concatenate, ParamSpec, TypeVar

from nicegui import ui

from tocsin.alerts.incident import Kind
from tocsin.errors import TocsinError
from tocsin.web.access import Caller
from tocsin.web.dashboard import alerts, kit, words
from tocsin.web.dashboard.condition import Condition, condition
from tocsin.web.dashboard.kit import Region, div, span, tag
from tocsin.web.dashboard.pulse import BEAT_S, Beat, Pulse
from tocsin.web.site import Site

P = ParamSpec("P")
T = TypeVar("T")
Follower = Callable[[Beat], Awaitable[None]]

PAGES = {
    "/": "Map",
    "/health": "Health",
    "/campaigns": "Campaigns",
    "/subscriptions": "Subscriptions",
    "/brief": "Brief",
}


def title_of(path: str) -> str:
    return "Tocsin" if path == "/" else f"{PAGES[path]} · Tocsin"


def _banner(state: Condition) -> None:
    if state.headline:
        with div(f"banner {state.tone}"):
            tag("strong", "", state.headline)
            kit.prose(state.advice)


def _exercise(shown: tuple[bool, bool]) -> None:
    exercise, stopped = shown
    if exercise:
        with div("banner exercise"):
            tag("strong", "", "Exercise")
            over = " Its clock has stopped. To play it again, restart `tocsin demo`." * stopped
            kit.prose(f"Every post, alert and time here is invented. Nobody is notified.{over}")


def _summary(state: Condition) -> None:
    tag("a", f"lamp {state.tone}", state.summary, href="/health")


def _report(error: Exception) -> None:
    """Whatever a click fails on, the officer must not think that it worked."""
    message = str(error) if isinstance(error, TocsinError) else "That failed. Try again, or call the operator."
    ui.notify(message, type="negative", position="top", close_button="Close", timeout=15_000)


class Frame:
    def __init__(self, site: Site, caller: Caller, pulse: Pulse, path: str) -> None:
        self.site, self.caller, self._pulse = site, caller, pulse
        self._followers: list[Callable[[], Awaitable[None]]] = []
        self._troubles: dict[Follower, str] = {}
        self._condition: Condition | None = None
        self._as_of, self._title, self._new = "", title_of(path), 0
        with tag("header", "top"):
            with tag("a", "brand", href="/"):
                tag("img", src="/assets/icon.svg", alt="")
                span("", "Tocsin")
            with tag("nav", aria_label="Pages"):
                links = {
                    href: tag("a", "", name, href=href, aria_current="page" if href == path else "false")
                    for href, name in PAGES.items()
                }
                self._to_map = links["/"]
            self._summary = Region(div("summary"), _summary)
            self._clock = span("clock")
            kit.icon_button("contrast", "Light or dark").on("click", js_handler="() => tocsin.switchTheme()")
            if not caller.is_local:
                with tag("form", "who", method="post", action="/signout"):
                    span("", f"{caller.name}, {caller.role}")
                    tag("button", "action", "Sign out")
        with div("banners", role="alert"):
            self._exercise = Region(div(), _exercise)
            self._banner = Region(div(), _banner)
        self.main = tag("main")
        self.follow(self._watch_feeds)
        ui.on_exception(_report)

    def tone(self, signal: str) -> str:
        """The family of colours that a signal is drawn in."""
        reports, warnings = self.site.settings.report_signals, self.site.settings.warning_signals
        return Kind.REPORT if signal in reports else Kind.WARNING if signal in warnings else "other"

    def follow(self, follower: Follower) -> None:
        """Each has a timer of its own, so a slow one holds up neither the others nor the news that data is stale."""
        turn = asyncio.Lock()

        async def catch_up() -> None:
            async with turn:
                try:
                    await follower(await self._pulse.beat())
                    self._troubles.pop(follower, None)
                except TocsinError as error:
                    self._troubles[follower] = str(error)
                except Exception:
                    self._troubles[follower] = "The server's log has the cause."
                    raise
                finally:
                    self._show_condition()

        self._followers.append(catch_up)
        with self.main.client:
            ui.timer(BEAT_S, catch_up)

    def _announce(self, new: int) -> None:
        """On every page, so that an officer who is away from the map does not miss an alert."""
        if new != self._new:
            self._new = new
            kit.set_attributes(self._to_map, data_new=f"{new:,} new" if new else None)
            with self.main:
                ui.page_title(f"({new}) {self._title}" if new else self._title)

    async def _watch_feeds(self, beat: Beat) -> None:
        self._announce(sum(map(alerts.is_new, beat.alerts.values())))
        self._condition = condition(beat)
        self._exercise.show((beat.feeds.exercise, beat.stopped))
        self._clock.text = f"{words.moment(beat.now_ms)} UTC"
        if not self._troubles:
            self._as_of = f"What you see is from {self._clock.text}."

    def _show_condition(self) -> None:
        state = self._condition
        for cause in list(self._troubles.values())[:1]:
            advice = f"{self._as_of} {cause} The page keeps trying; if this lasts, call the operator."
            state = Condition("bad", "Not updating", "This page is not updating", advice)
        if state:
            self._summary.show(state)
            self._banner.show(state)

    async def refresh(self) -> None:
        """After a change of one's own, which should not wait for the next beat."""
        self._pulse.expire()
        with self.main:
            for catch_up in self._followers:
                await catch_up()

    async def read(self, function: Callable[Concatenate[Site, P], T], *args: P.args, **options: P.kwargs) -> T:
        """Call a service off the event loop."""
        return await asyncio.to_thread(function, self.site, *args, **options)

    async def act(self, function: Callable[Concatenate[Site, Caller, P], T], *args: P.args, **options: P.kwargs) -> T:
        """Call a service that checks the caller's rights."""
        return await asyncio.to_thread(function, self.site, self.caller, *args, **options)
