"""Folding a day's held entries into one."""

from tocsin.alerts.delivery.message import CANCELS
from tocsin.alerts.delivery.outbox import Entry, Outbox, Period, Stage, entry_id
from tocsin.alerts.delivery.subscription import Daily, Subscription
from tocsin.alerts.incident import Kind, Status
from tocsin.store.store import Store
from tocsin.weeks import HOUR_MS, week_of_hour


def _period(store: Store, since_ms: int, until_ms: int) -> Period:
    hours = range(since_ms // HOUR_MS, -(-until_ms // HOUR_MS))
    weeks = {week_of_hour(hour) for hour in hours}
    covered = {hour for week in weeks for listed in store.coverage(week).values() for hour in listed}
    return Period(since_ms, until_ms, len(hours), len(covered.intersection(hours)))


def fold(store: Store, box: Outbox, subscription: Subscription, daily: Daily, now_ms: int) -> None:
    """Keep only the latest word on each incident, and once the hour has come, queue the digest, even an empty one."""
    latest: dict[str, Entry] = {}
    for entry in [entry for entry in box.pending.values() if entry.stage is Stage.HELD]:
        if earlier := latest.get(incident := entry.notices[0].incident.id):
            box.drop(earlier)
        latest[incident] = entry
    since_ms, due_ms = box.state.digested_ms or subscription.created_ms, daily.last_ms(now_ms)
    if due_ms <= since_ms:
        return
    # After an outage it reaches up to now, as its items do.
    until_ms = due_ms if now_ms - due_ms < HOUR_MS // 60 else now_ms
    notices = tuple(entry.notices[0] for entry in latest.values())
    period = _period(store, since_ms, until_ms)
    digest_id = entry_id(subscription.id, f"digest {due_ms}")
    box.put(Entry(id=digest_id, order=1000 * now_ms, notices=notices, period=period, queued_ms=now_ms))
    box.state.digested_ms = until_ms
    for entry in latest.values():
        about = entry.notices[0].incident
        # A feed that is still silent stays for tomorrow, or a digest with nothing new would pass for calm.
        if not (about.kind is Kind.FEED and about.status is Status.OPEN and entry.notices[0].change not in CANCELS):
            box.drop(entry)
