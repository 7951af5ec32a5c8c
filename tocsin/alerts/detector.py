"""The one detector behind both a scan and the live watch. It touches no store and reads no clock."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from tocsin.alerts import lifecycle
from tocsin.alerts.budget import Spending
from tocsin.alerts.history import SPAN_H, History
from tocsin.alerts.incident import Change, Incident, Kind, Status
from tocsin.alerts.lifecycle import Moment, Step
from tocsin.alerts.policy import Policy
from tocsin.alerts.reading import creeping, readings
from tocsin.alerts.silence import Silence
from tocsin.alerts.surges import REPEAT_H, Reader, Surge, same_place, spend, surges
from tocsin.weeks import HOUR_MS


class Progress(Struct):
    """What a detector must remember beside its incidents."""

    closed: int
    """The last hour that it closed."""
    spending: dict[Kind, Spending] = {}


class Detector:
    """Each method yields the incidents that it changes, and must be run to its end."""

    def __init__(self, history: History, policy: Policy, progress: Progress, known: Iterable[Incident] = ()) -> None:
        self.history = history
        self.progress = progress
        self.incidents = {incident.id: incident for incident in known}
        self._policy = policy
        self._topics = {topic.kind: topic for topic in policy.topics}
        self._silence = Silence(history, policy.name)
        for kind in self._topics:
            progress.spending.setdefault(kind, Spending(progress.closed + 1))

    def _open(self, kind: Kind) -> list[Incident]:
        return [known for known in self.incidents.values() if known.kind is kind and known.status is Status.OPEN]

    def _record(self, incident: Incident, change: Change | None, now_ms: int) -> Iterator[Step]:
        if incident != self.incidents.get(incident.id):
            self.incidents[incident.id] = incident = replace(incident, updated_ms=now_ms)
            yield incident, change

    def _host(self, surge: Surge) -> Incident | None:
        """The latest incident that a surge is a repeat of. A later surge within a long crisis has none."""
        hosts = (
            known
            for known in self.incidents.values()
            if known.kind is surge.topic.kind
            and known.since_ms // HOUR_MS - REPEAT_H <= surge.hour <= known.surge_hour + REPEAT_H
            and same_place(self.history.grid, known.cell, surge.cell)
        )
        return max(hosts, key=lambda known: (known.since_ms // HOUR_MS <= surge.hour, known.since_ms), default=None)

    def _take(self, surge: Surge, moment: Moment) -> Iterator[Step]:
        news = moment.is_news(surge.readings[0].voices[-1].flag.time_ms)
        if not news:
            moment = Moment(min(moment.now_ms, (surge.hour + 1) * HOUR_MS))
        if host := self._host(surge):
            incident, change = lifecycle.grow(self.history, host, surge, moment)
        elif surge.alarming:
            incident, change = lifecycle.begin(self.history, surge, self._policy.name, moment), Change.RAISED
        else:
            return
        if news and not incident.live and incident.status is Status.OPEN:
            incident, change = replace(incident, live=True), Change.RAISED
        yield from self._record(incident, change, moment.now_ms)

    def _surges(self, hour: int, cells: Collection[int], read: Reader = readings) -> Iterator[Surge]:
        for kind, topic in self._topics.items():
            yield from surges(self.history, topic, self.progress.spending[kind], hour, cells, read)

    def _creeping(self, hour: int) -> Iterator[Surge]:
        """At the end of a day, the places that have worsened too slowly for any incident to be open there."""
        if hour % 24 == 23:
            cells = set().union(*map(self.history.active, range(hour - 23, hour + 1)))
            for surge in self._surges(hour, cells, creeping):
                if not any(same_place(self.history.grid, one.cell, surge.cell) for one in self._open(surge.topic.kind)):
                    yield surge

    def judge(self, hour: int, cells: Collection[int], moment: Moment) -> Iterator[Step]:
        """Look at these cells in any hour: one that is still open, or an earlier one that has got late posts."""
        for surge in self._surges(hour, cells):
            yield from self._take(surge, moment)

    def close(self, hour: int, moment: Moment) -> Iterator[Step]:
        """Judge all of an hour, and settle what was waiting for its end. Hours close in order."""
        for surge in chain(self._surges(hour, self.history.active(hour)), self._creeping(hour)):
            yield from self._take(surge, moment)
            spend(self.progress.spending[surge.topic.kind], self.history.grid, surge)
        for kind, topic in self._topics.items():
            for incident in self._open(kind):
                yield from self._record(*lifecycle.review(self.history, incident, topic, hour), moment.now_ms)
        for incident, change in self._silence.judge(hour, self._open(Kind.FEED)):
            # A source that only a replay brought was never live, so its end is no news.
            news = change is Change.RAISED and incident.since_ms - HOUR_MS > moment.replayed_ms
            yield from self._record(replace(incident, live=incident.live or news), change, moment.now_ms)
        self.progress.closed = hour
        if hour % 24 == 0:
            self._forget(hour)

    def _forget(self, hour: int) -> None:
        before = hour - SPAN_H - 2 * REPEAT_H
        self.history.forget(before)
        for spending in self.progress.spending.values():
            spending.forget(hour)
        self.incidents = {
            key: known
            for key, known in self.incidents.items()
            if known.status is Status.OPEN or known.surge_hour > hour - 2 * REPEAT_H
        }
