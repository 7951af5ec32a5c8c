"""Checks each part by using it, and gives each failure its remedy."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from datetime import timedelta

from tocsin.agents.failures import Patience
from tocsin.alerts.policy import topics, unwatched
from tocsin.app import parts, wiring
from tocsin.app.letters import open_letters
from tocsin.app.subscribing import open_desk
from tocsin.errors import TocsinError
from tocsin.records import Clues, Location
from tocsin.settings import Settings
from tocsin.store import watch
from tocsin.store.feeds import feeds
from tocsin.store.lease import is_held
from tocsin.weeks import HOUR_MS, now_ms, week_of_hour


@dataclass(frozen=True)
class Finding:
    check: str
    ok: bool
    detail: str


Findings = Iterator[tuple[bool, str]]


def _model(settings: Settings) -> Findings:
    scorer = parts.scorer(settings)
    scorer.score(["A test of the scorer."])
    yield True, f"{scorer.model}, {scorer.backend.name}, with {', '.join(scorer.model.thresholds)}"


def _gazetteer(settings: Settings) -> Findings:
    where = parts.locator(settings, parts.area(settings)).locate(
        "Rain in Nairobi", Clues(-1.29, 36.82, profile="Nairobi")
    )
    if isinstance(where, Location) or not {"text", "gps", "profile"} & set(settings.location_order):
        yield True, "the index loads and places a test post"
    else:
        yield False, f"The index cannot find Nairobi. Delete {settings.cache_dir} to have it rebuilt."


def _store(settings: Settings) -> Findings:
    with parts.store(settings) as store:
        store.require_durable()
        hasher = parts.hasher(settings)
        if identity := store.identity():
            store.writer(hasher.fingerprint(), identity.kind, parts.chosen_grid(settings))
        weeks = store.weeks()
        yield True, f"{store.place} is persistent and holds {len(weeks)} weeks"
        if model := weeks.get(week_of_hour(now_ms() // HOUR_MS)):
            yield True, f"this week is scored by {model}, and no other model can add to it"


def _kafka(settings: Settings) -> Findings:
    with wiring.cluster(settings, Patience()) as cluster:
        for problem in (problems := cluster.topics.misconfigured()):
            yield False, f"{problem}. Set it with kafka-configs.sh --alter."
        if not problems:
            yield True, f"{cluster.connection.place} has the topics, with 72-hour retention"
        for stage in ("locate", "score", "aggregate"):
            workers, lag = cluster.topics.workers(stage), cluster.topics.lag(stage)
            remedy = "" if workers else f". Start `tocsin worker {stage}`."
            yield workers > 0, f"{stage}: {workers} workers, {lag:,} records behind{remedy}"


def _dead_letters(settings: Settings) -> Findings:
    with open_letters(settings) as letters:
        count = sum(1 for _ in letters.pending())
    remedy = "See `tocsin dead-letters list`, and requeue them within 72 hours."
    yield not count, f"{count:,} pending. {remedy}" if count else "none pending"


def _feeds(settings: Settings) -> Findings:
    def ago(time_ms: int | None) -> str:
        return "never" if time_ms is None else f"{timedelta(seconds=max(now_ms() - time_ms, 0) // 1000)} ago"

    with parts.store(settings) as store:
        known = feeds(store)
    if not known:
        yield True, "no live source has run on this store"
    for name, feed in known.items():
        alive = feed.is_alive(now_ms(), settings.stall_s)
        remedy = "" if alive else ". Start its collector or, if it is retired, pass --forget-feed with its name."
        yield alive, f"{name}: last heard {ago(feed.heard_ms)}, last post {ago(feed.post_ms)}{remedy}"


def _detector(settings: Settings) -> Findings:
    with parts.store(settings) as store:
        running, weeks = is_held(store, watch.JOB), store.weeks()
        # Posts that come through the API have no collector.
        live = feeds(store) or week_of_hour(now_ms() // HOUR_MS) in weeks.keys() - store.replayed()
    if running or not live:
        yield True, "a detector is running" if running else "none is needed without a live source"
    else:
        yield (
            False,
            "No detector runs, so nobody is alerted. Start `tocsin run`, or `tocsin worker alerts` in a cluster. "
            "Outside a cluster, `tocsin serve` starts one at the next post that it is sent.",
        )
    if live and weeks and (problem := unwatched(topics(settings), weeks[max(weeks)].thresholds)):
        yield False, problem


def _subscriptions(settings: Settings) -> Findings:
    with open_desk(settings) as desk:
        listed = desk.subscriptions()
    for one in (failing := [one for one in listed if one.state != "working"]):
        remedy = f"See `tocsin subscriptions outbox`, then `tocsin subscriptions retry {one.id}`."
        yield False, f"{one.id} is {one.state} ({one.problem}). {remedy}"
    if not failing:
        yield True, f"{len(listed):,}, and none is failing"


def examine(settings: Settings, only: Collection[str] = ()) -> Iterator[Finding]:
    checks: dict[str, Callable[[Settings], Findings]] = {"model": _model, "gazetteer": _gazetteer, "store": _store}
    if settings.kafka:
        checks["kafka"] = _kafka
    checks |= {"dead letters": _dead_letters, "feeds": _feeds, "alerts": _detector, "subscriptions": _subscriptions}
    for name, check in checks.items():
        if only and name not in only:
            continue
        try:
            yield from (Finding(name, ok, detail) for ok, detail in check(settings))
        except (TocsinError, OSError) as error:
            yield Finding(name, False, str(error))
