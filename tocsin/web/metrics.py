"""What the server tells Prometheus about the store, read at each scrape. Limits keep its series few."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product

import numpy as np
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from tocsin.alerts import register
from tocsin.alerts.incident import Incident, Kind, Severity, Status, Verdict
from tocsin.errors import UnavailableError
from tocsin.store.memory import used_and_limit_bytes
from tocsin.web.service import status
from tocsin.web.site import Site
from tocsin.weeks import HOUR_MS, week_of_hour

MOST_SIGNALS = 12
MOST_CELLS = 25
"""For each signal."""
MOST_ALERTS = 50
MOST_FEEDS = 50

_CURRENT = register.Filter(statuses=[Status.OPEN], verdicts=[None, Verdict.ACKNOWLEDGED, Verdict.CONFIRMED])
_WHERE = ("place", "country", "lat", "lon")

Sample = tuple[Sequence[object], float]


def _family(name: str, about: str, labels: Sequence[str], samples: Iterable[Sample]) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"tocsin_{name}", about, labels=labels)
    for values, value in samples:
        family.add_metric(["" if label is None else str(label) for label in values], value)
    return family


def _gauge(name: str, about: str, value: float | None) -> GaugeMetricFamily:
    return _family(name, about, (), [] if value is None else [((), value)])


def _feeds(feeds: status.Feeds) -> Iterator[GaugeMetricFamily]:
    shown = sorted(feeds.collectors, key=lambda feed: feed.alive)[:MOST_FEEDS]  # the limit must not hide a dead one
    yield _family("feed_alive", "1 while a collector hears its source.", ["feed"], (([f.name], f.alive) for f in shown))
    for name, about, times in (
        ("heard", "Since a collector's last sign of life.", {feed.name: feed.heard_ms for feed in shown}),
        ("post", "Since a collector's last post.", {feed.name: feed.post_ms for feed in shown}),
    ):
        ages = (([feed], max(feeds.now_ms - time_ms, 0) / 1000) for feed, time_ms in times.items() if time_ms)
        yield _family(f"feed_{name}_age_seconds", about, ["feed"], ages)
    yield _gauge("exercise", "1 if the store holds an exercise.", feeds.exercise)
    yield _gauge("detector_running", "1 while some process holds the detector's lease.", feeds.detecting)
    until_s = feeds.latest_ms and feeds.latest_ms / 1000
    yield _gauge("covered_until_timestamp_seconds", "The end of the last hour with any post.", until_s)


def _alerts(current: Sequence[Incident]) -> Iterator[GaugeMetricFamily]:
    about = "Open alerts that no officer has dismissed or retracted."
    count = Counter((one.kind, one.severity, "true" if one.verdict else "false") for one in current)
    counts = ((labels, count[labels]) for labels in product(Kind, Severity, ("true", "false")))
    yield _family("current_alerts", about, ["kind", "severity", "reviewed"], counts)
    labels = ("id", "kind", "signal", "severity", "verdict", *_WHERE)
    worst = sorted(current, key=lambda one: -one.severity.rank)[:MOST_ALERTS]
    voices = (([getattr(one, label) for label in labels], one.voices) for one in worst)
    yield _family("alert_voices", "The voices of the most severe current alerts.", labels, voices)


def _week(site: Site, week: str) -> Iterator[GaugeMetricFamily]:
    if (table := site.weeks.get(week)) is None:
        return
    grid, cells, totals = site.store.grid(), list[Sample](), list[Sample]()
    for signal, voices in islice(zip(table.model.thresholds, table.voices, strict=True), MOST_SIGNALS):
        totals.append(([signal], int(voices.sum())))
        voiced = np.flatnonzero(voices)
        for at in voiced[np.argsort(-voices[voiced], kind="stable")[:MOST_CELLS]]:
            lat, lon = grid.centre(int(table.cells[at]))
            cells.append(([signal, *site.name(lat, lon), lat, lon], int(voices[at])))
    yield _family("week_voices", "The sum of every cell's voices in the latest week.", ["signal"], totals)
    yield _family("cell_voices", "The voices of the latest week's top cells.", ["signal", *_WHERE], cells)


class Situation(Collector):
    def __init__(self, site: Site) -> None:
        self._site = site

    def _read(self) -> Iterator[GaugeMetricFamily]:
        store, feeds = self._site.store, status.feeds(self._site)
        yield from _feeds(feeds)
        yield from _alerts(list(register.find(store, _CURRENT)))
        if feeds.latest_ms:
            # Late on a Sunday, one post from a fast clock must not replace the week with the next.
            yield from _week(self._site, week_of_hour(min(feeds.latest_ms - 1, feeds.now_ms) // HOUR_MS))
        used, limit = used_and_limit_bytes(store)
        yield _gauge("store_used_bytes", "Redis's memory.", used)
        yield _gauge("store_limit_bytes", "The most that it can have.", limit)

    def collect(self) -> list[GaugeMetricFamily]:
        """With the store away, the rest is missing and not zero."""
        try:
            families = list(self._read())
        except UnavailableError:
            families = []
        return [_gauge("store_up", "1 if the store answered this scrape.", bool(families)), *families]
