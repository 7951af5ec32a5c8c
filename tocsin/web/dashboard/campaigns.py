"""The campaigns page: groups of accounts that posted the same thing within minutes."""

from collections import Counter
from collections.abc import Mapping

from nicegui import ui

from tocsin.alerts.campaigns.summary import Summary
from tocsin.web.access import Right
from tocsin.web.dashboard import kit, words
from tocsin.web.dashboard.frame import Frame
from tocsin.web.dashboard.kit import Region, div, tag
from tocsin.web.dashboard.pulse import Beat
from tocsin.web.dashboard.watch.address import Address
from tocsin.web.service import campaigns, places
from tocsin.web.site import Site
from tocsin.weeks import HOUR_MS, week_of_hour

_LISTED = 100
_PLACES = 3
_REREAD_S = 120

Row = tuple[Summary, list[tuple[str, int]]]
"""A campaign, and its main places, each with a cell."""


def _rows(site: Site, found: list[Summary]) -> list[Row]:
    rows = []
    for campaign in sorted(found, key=lambda one: -len(one.accounts))[:_LISTED]:
        named: dict[str, int] = {}
        for cell, _ in Counter(campaign.cells).most_common(_PLACES):
            named.setdefault(", ".join(filter(None, places.name(site, cell))), cell)
        rows.append((campaign, list(named.items())))
    return rows


def _table(shown: tuple[list[Row], int, bool] | None) -> None:
    if not shown:
        tag("p", "empty", "Looking for campaigns…")
        return
    rows, total, samples = shown
    if samples:
        kit.prose("The list does not update while sample texts are shown.", "advice")
    if not rows:
        advice = "Try another week. Only placed posts with an author are compared, and sealed weeks cannot be searched."
        kit.empty("No campaign found in this week", advice)
        return
    with kit.table(("When, UTC", "Accounts", "Posts", "They shared", "Places", "Sample"), ("Accounts", "Posts")):
        for campaign, named in rows:
            with tag("tr"):
                tag("td", "", words.period(campaign.start_ms, campaign.end_ms))
                tag("td", "number", f"{len(campaign.accounts):,}")
                tag("td", "number", f"{campaign.posts:,}")
                tag("td", "", ", ".join(campaign.shared))
                with tag("td", "links"):
                    for name, cell in named:
                        week = week_of_hour(campaign.start_ms // HOUR_MS)
                        tag("a", "", name, href=f"/?week={week}&cell={cell}", dir="auto")
                if campaign.sample:
                    tag("td", "wide text", campaign.sample, dir=words.direction(campaign.sample))
                else:
                    tag("td", "wide soft", "No text is kept" if samples else "Hidden")
    if total > len(rows):
        kit.prose(f"These are the {len(rows)} largest of {total:,}. `tocsin campaigns` lists them all.", "advice")


class Campaigns:
    def __init__(self, frame: Frame, query: Mapping[str, str]) -> None:
        self._frame, self._week, self._samples = frame, Address.parse(query).week, False
        self._read: object = None
        with frame.main.classes("page"):
            lead = "Five or more accounts that posted the same text, link or hashtags within ten minutes."
            with kit.title("Campaigns", f"{lead} News bots and share buttons do so too: it proves no intent."):
                self._weeks = Region(div(), self._choice)
                if frame.caller.may(Right.EVIDENCE):
                    self._reveal = kit.button("Show sample texts", self._toggle, title="Reading them is logged")
            self._table = Region(div("card"), _table)
        frame.follow(self._follow)

    def _choice(self, shown: tuple[list[str], str]) -> None:
        weeks, home = shown
        options = {week: words.days_of(week) for week in reversed(weeks)}
        select = kit.select(options, self._week if self._week in weeks else home, aria_label="Week")
        kit.on_value(select, "change", self._turn_to)

    async def _turn_to(self, week: str) -> None:
        self._week = week
        ui.navigate.history.replace(f"/campaigns?week={week}")
        self._table.show(None)
        await self._frame.refresh()

    async def _toggle(self) -> None:
        self._samples = not self._samples
        self._reveal.text = "Hide sample texts" if self._samples else "Show sample texts"
        await self._frame.refresh()

    async def _follow(self, beat: Beat) -> None:
        weeks = beat.calendar.weeks
        week, samples = self._week if self._week in weeks else beat.home_week, self._samples
        if not week:
            self._table.show(([], 0, False))
            return
        self._weeks.show((weeks, beat.home_week or week))
        # Each reading of samples is a line in the audit log, so only the officer causes one.
        if (asked := (week, samples or beat.stamp(_REREAD_S))) != self._read:
            if self._read is None:
                self._table.show(None)
            found = await self._frame.act(campaigns.of_week, week, samples)
            rows = await self._frame.read(_rows, found)
            self._table.show((rows, len(found), samples))
            self._read = asked
