"""Subscriptions and notifications as they may be shown: with no secret."""

from msgspec import Struct

from tocsin.alerts.delivery import channels
from tocsin.alerts.delivery.areas import Area
from tocsin.alerts.delivery.outbox import Entry, Outbox, State
from tocsin.alerts.delivery.outcome import Stage
from tocsin.alerts.delivery.subscription import Daily, Origin, Subscription
from tocsin.alerts.incident import Severity, timestamp


class Summary(Struct, frozen=True, kw_only=True):
    id: str
    name: str
    channel: str
    destination: str
    area: Area
    signals: tuple[str, ...]
    severity: Severity
    feed_alerts: bool
    digest: Daily | None
    origin: Origin
    created_at: str
    state: str
    pending: int
    failed: int
    problem: str


class Notification(Struct, frozen=True, kw_only=True):
    id: str
    subscription: str
    time: str
    incident: str
    change: str
    signal: str
    place: str
    status: Stage
    attempts: int
    next_attempt: str
    problem: str


def summary(subscription: Subscription, box: Outbox) -> Summary:
    copied = ("id", "name", "area", "signals", "severity", "feed_alerts", "digest", "origin")
    return Summary(
        **{name: getattr(subscription, name) for name in copied},
        channel=channels.kind(subscription.channel),
        destination=channels.destination(subscription.channel),
        created_at=timestamp(subscription.created_ms),
        state=box.state.health,
        pending=len(box.queue()),
        failed=sum(entry.stage is Stage.FAILED for entry in box.history()),
        problem=box.state.problem,
    )


def notification(subscription: str, entry: Entry, state: State) -> Notification:
    notice = None if entry.period else entry.notices[0]
    due_ms = max(entry.due_ms, state.resume_ms, state.paused_until_ms)
    return Notification(
        id=entry.id,
        subscription=subscription,
        time=timestamp(entry.time_ms),
        incident=notice.incident.id if notice else "",
        change=notice.change if notice else "digest",
        signal=notice.incident.signal if notice else "",
        place=notice.incident.place if notice else "",
        status=entry.stage,
        attempts=entry.attempts,
        next_attempt=timestamp(due_ms) if entry.stage is Stage.PENDING and due_ms else "",
        problem=entry.problem or (state.problem if entry.stage is Stage.PENDING else ""),
    )
