"""Folding a day's held entries into one."""

from msgspec.structs import replace

from tocsin.alerts import register
from tocsin.alerts.delivery.message import stands
from tocsin.alerts.delivery.outbox import Entry, Outbox, Period, entry_id
from tocsin.alerts.delivery.outcome import Stage
from tocsin.alerts.delivery.subscription import Daily, Subscription
from tocsin.store.store import Store
from tocsin.weeks import HOUR_MS, week_of_hour


def _coverage(store: Store, since_ms: int, until_ms: int) -> tuple[int, int]:
    """The hours, and those of them with any post."""
    hours = range(since_ms // HOUR_MS, -(-until_ms // HOUR_MS))
    weeks = {week_of_hour(hour) for hour in hours}
    covered = {hour for week in weeks for listed in store.coverage(week).values() for hour in listed}
    return len(hours), len(covered.intersection(hours))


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
    # Asked of the store, since a dismissal comes with no notice.
    ongoing = {incident for incident in latest if (stored := register.get(store, incident)) and stands(stored)}
    included = {incident: entry for incident, entry in latest.items() if incident in ongoing or not entry.tried_ms}
    unchanged = tuple(incident for incident, entry in included.items() if entry.tried_ms)
    digest = Entry(
        id=entry_id(subscription.id, f"digest {due_ms}"),
        order=1000 * now_ms,
        notices=tuple(entry.notices[0] for entry in included.values()),
        period=Period(subscription.name, since_ms, until_ms, *_coverage(store, since_ms, until_ms), unchanged),
        queued_ms=now_ms,
    )
    box.put(digest)
    box.state.digested_ms = until_ms
    # What is still open stays for tomorrow, or a digest with nothing new would pass for calm.
    for incident, entry in latest.items():
        if incident in ongoing:
            box.put(replace(entry, tried_ms=now_ms))
        else:
            box.drop(entry)
