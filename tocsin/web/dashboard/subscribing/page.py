"""The list of subscriptions, beside the form and the map for a new one."""

from collections.abc import Mapping

from tocsin.alerts.delivery.areas import Circle, Polygons, Route
from tocsin.alerts.delivery.listing import Summary
from tocsin.alerts.delivery.subscription import Webhook
from tocsin.errors import InputError, TocsinError
from tocsin.web.access import Right
from tocsin.web.dashboard import alerts, kit, words
from tocsin.web.dashboard.frame import Frame
from tocsin.web.dashboard.kit import Region, div, tag
from tocsin.web.dashboard.pulse import Beat
from tocsin.web.dashboard.subscribing import form
from tocsin.web.dashboard.subscribing.drawing import Drawing
from tocsin.web.service import subscriptions

_REREAD_S = 10
_RECENT_ALERTS = 20


def _outcome(shown: tuple[str, str] | None) -> None:
    if shown:
        kit.prose(shown[1], f"outcome {shown[0]}")


class Subscriptions:
    def __init__(self, frame: Frame, query: Mapping[str, str]) -> None:
        self._frame = frame
        self._read: object = None
        self._tests: dict[str, tuple[str, str]] = {}
        self._listed: list[Summary] = []
        self._doomed = ""
        if not frame.caller.may(Right.SUBSCRIBE):
            with frame.main.classes("page"):
                kit.title("Subscriptions", "Who hears of alerts, and how.")
                with div("card"):
                    kit.empty(
                        "Not for viewers", "Subscriptions name people and addresses. Sign in with an analyst's token."
                    )
            return
        with frame.main.classes("subscribing"):
            with div("side"):
                with tag("section"):
                    tag("h1", "", "New subscription")
                    self._form = form.build(frame.site.settings, self._add)
                    self._added = Region(div(role="status"), _outcome)
                with tag("section"):
                    tag("h2", "", "Subscriptions")
                    self._list = Region(div(), self._rows)
            self._drawing = Drawing(frame)
        frame.follow(self._follow)

    async def _follow(self, beat: Beat) -> None:
        self._drawing.start_at(alerts.points(list(beat.alerts.values())[:_RECENT_ALERTS]))
        if (stamp := beat.stamp(_REREAD_S)) != self._read:
            await self._reread()
            self._read = stamp

    async def _reread(self) -> None:
        self._listed = await self._frame.act(subscriptions.listed)
        self._drawing.show_existing(one.area for one in self._listed)
        self._redraw()

    def _redraw(self) -> None:
        self._list.show((self._listed, dict(self._tests), self._doomed))

    async def _add(self, fields: dict[str, str]) -> None:
        try:
            wish = form.wish(fields, self._frame.site.settings, lambda: self._drawing.area)
            made = await self._frame.act(subscriptions.add, wish)
        except InputError as error:
            self._added.show(("bad", str(error)))
            return
        secret = (
            f" Its signing secret is shown only now: `{made.channel.secret}`"
            if isinstance(made.channel, Webhook)
            else ""
        )
        self._added.show(("good", f"Subscribed. Send a test to be sure that it arrives.{secret}"))
        kit.call(self._form, "reset()")
        self._drawing.choose(None)
        await self._reread()

    async def _test(self, subscription: str) -> None:
        self._tests[subscription] = "still", "Sending…"
        self._redraw()
        try:
            problem = (await self._frame.act(subscriptions.test, subscription)).problem
        except TocsinError as error:
            problem = str(error)
        self._tests[subscription] = (
            ("bad", f"The test failed: {problem.rstrip('.')}. Check the address with its owner.")
            if problem
            else ("good", "The test was delivered.")
        )
        self._redraw()

    async def _retry(self, subscription: str) -> None:
        await self._frame.act(subscriptions.retry, subscription)
        await self._reread()

    async def _remove(self, subscription: str) -> None:
        """The first click only asks."""
        if self._doomed == subscription:
            await self._frame.act(subscriptions.remove, subscription)
        self._doomed = subscription
        await self._reread()

    def _rows(self, shown: tuple[list[Summary], dict[str, tuple[str, str]], str]) -> None:
        for one in reversed(self._listed):
            self._row(one)
        if not self._listed:
            kit.empty("Nobody is subscribed", "Alerts show only on these pages until you add a subscription above.")

    def _row(self, one: Summary) -> None:
        wanted = [
            ", ".join(one.signals) or "all signals",
            form.SEVERITIES[one.severity].lower(),
            f"daily at {one.digest}" if one.digest else "at once",
        ]
        with tag("article", "subscription"):
            with div("line"):
                tag("bdi", "place", one.name or one.id)
                test = self._tests.get(one.id)
                if test and test[0] == "bad":
                    kit.lamp("bad", "Test failed")
                else:
                    kit.lamp("bad" if one.problem else "good", words.signal(one.state))
            tag("p", "", words.capital(str(one.area)))
            tag("p", "soft", words.capital(" · ".join(wanted)))
            tag("p", "soft", f"By {one.channel} to {one.destination}")
            if one.pending or one.failed:
                tag(
                    "p",
                    "outcome bad" if one.problem else "soft",
                    f"{one.pending} waiting, {one.failed} failed. {one.problem}",
                )
            with div("line"):
                kit.button("Send a test", lambda: self._test(one.id))
                if one.problem or one.failed:
                    kit.button("Retry", lambda: self._retry(one.id))
                if isinstance(one.area, Circle | Polygons | Route):
                    kit.button("Show area", lambda: self._drawing.look_at([one.area]))
                sure = self._doomed == one.id
                kit.button(
                    "Yes, remove it" if sure else "Remove", lambda: self._remove(one.id), "action" + " danger" * sure
                )
            with div(role="status"):
                _outcome(test)
