"""The health page: are the feeds alive, and is the pipeline keeping up?"""

from collections.abc import Mapping

from tocsin.alerts.incident import Incident, Kind, Status
from tocsin.web.dashboard import kit, words
from tocsin.web.dashboard.feeds import Feed, feeds_of
from tocsin.web.dashboard.frame import Frame
from tocsin.web.dashboard.kit import Region, div, tag
from tocsin.web.dashboard.pulse import Beat
from tocsin.web.service import status
from tocsin.web.site import Check

_SILENCES = 10
_PARTS = {"alerts": "Detector", "dead letters": "Posts set aside"}


def _volume(hourly: list[int]) -> None:
    with div("volume", role="img", aria_label=f"No posts in {hourly.count(0)} of {len(hourly)} hours"):
        for posts in hourly:
            bar = div("" if posts else "gap", title=words.count(posts, "post"))
            bar.style(f"height: {posts / max(hourly) if posts else 1:.0%}")


def _feeds(shown: tuple[list[Feed], int | None]) -> None:
    feeds, latest_ms = shown
    if not feeds:
        kit.empty("No feeds", "Start `tocsin run` with a source, or load an archive with `tocsin replay FILE`.")
        return
    volume = f"Posts an hour, 48 hours to {words.moment(latest_ms)}" if latest_ms else "Posts an hour"
    with kit.table(("Feed", "State", "Last heard", "Last post", volume, "Posts"), numeric=["Posts"]):
        for feed in feeds:
            with tag("tr"):
                tag("th", "", feed.name, scope="row")
                with tag("td"):
                    kit.lamp(feed.tone, feed.state)
                tag("td", "", feed.heard)
                tag("td", "", feed.posted)
                with tag("td", "wide"):
                    if feed.hourly:
                        _volume(feed.hourly)
                tag("td", "number", f"{sum(feed.hourly):,}" if feed.hourly else "–")
    if any(feed.tone == "bad" for feed in feeds):
        kit.prose("Ask the operator to run `tocsin doctor`, which names the cause and the remedy.", "advice")


def _checks(checks: list[Check]) -> None:
    with kit.table(("Part", "State", "Detail")):
        for check in checks:
            with tag("tr"):
                tag("th", "", _PARTS.get(check.name) or words.signal(check.name), scope="row")
                with tag("td"):
                    kit.lamp(*(("good", "In order") if check.ok else ("bad", "Needs attention")))
                with tag("td", "wide"):
                    kit.prose(words.capital(check.detail))


def _silences(silences: list[Incident]) -> None:
    if not silences:
        kit.empty("None", "No source or busy area has been found silent.")
        return
    with kit.table(("Source or area", "State", "Period", "Its first hours")):
        for alert in silences:
            going_on = alert.status is Status.OPEN
            with tag("tr"):
                with tag("th", scope="row"):
                    tag("a", "", words.WORDING.place(alert), href=f"/?alert={alert.id}", dir="auto")
                with tag("td"):
                    kit.lamp(*(("partial", "Still silent") if going_on else ("still", "Posting again")))
                tag("td", "", words.silence(alert))
                tag("td", "wide", words.surge(alert))


class Health:
    def __init__(self, frame: Frame, query: Mapping[str, str]) -> None:
        self._frame = frame
        with frame.main.classes("page"):
            kit.title("Health", "A quiet map means something only while posts arrive and are being watched.")
            self._feeds = Region(kit.card("Feeds"), _feeds)
            self._checks = Region(kit.card("Pipeline"), _checks)
            self._silences = Region(kit.card("Latest silences"), _silences)
        frame.follow(self._follow)

    async def _follow(self, beat: Beat) -> None:
        self._feeds.show((feeds_of(beat), beat.feeds.latest_ms))
        self._silences.show([alert for alert in beat.alerts.values() if alert.kind is Kind.FEED][:_SILENCES])
        self._checks.show(await self._frame.read(status.checks))
