"""When each entry of an outbox has its turn, and when it is given up."""

import random
from collections.abc import Iterator

from tocsin.alerts.delivery.message import CANCELS
from tocsin.alerts.delivery.outbox import Entry, Outbox, State
from tocsin.alerts.delivery.outcome import Stage
from tocsin.backoff import doubling
from tocsin.weeks import HOUR_MS

MAX_PENDING = 1000
GIVE_UP_MS = 72 * HOUR_MS
_FIRST_PAUSE_S = 2
_LONGEST_PAUSE_S = 900
_PAUSE_FOR_NEWS_MS = 10_000


def pause_ms(attempts: int) -> int:
    """Jittered, so that the entries of one outage do not all come back at once."""
    return round(1000 * doubling(_FIRST_PAUSE_S, _LONGEST_PAUSE_S, attempts - 1) * random.uniform(0.8, 1))


def earliest_ms(state: State) -> int:
    """Not even news is tried before this."""
    return min(state.resume_ms, state.failed_ms + _PAUSE_FOR_NEWS_MS)


def _newest(queue: list[Entry]) -> dict[str, Entry]:
    return {incident: entry for entry in queue for incident in entry.incidents}


def give_up(box: Outbox, now_ms: int) -> int:
    """Fail the entries that will not be tried again, and count them."""
    before, queue = len(box.pending), box.queue()
    newest = _newest(queue)
    for entry in queue:
        if box.state.disabled:
            box.settle(entry, Stage.FAILED, "the receiver answered HTTP 410, which disables the subscription")
        elif now_ms - entry.queued_ms > GIVE_UP_MS:
            problem = entry.problem or box.state.problem or "never attempted"
            box.settle(entry, Stage.FAILED, f"given up after three days: {problem}")
        elif entry.rejected and not entry.period and newest[entry.notices[0].incident.id] is not entry:
            box.settle(entry, Stage.FAILED, f"given up for a later message about the incident: {entry.problem}")
    # Cancels go last: without one, a subscriber goes on believing a false alarm.
    ranked = sorted(box.pending.values(), key=lambda e: (any(n.change in CANCELS for n in e.notices), e.order))
    for entry in ranked[:-MAX_PENDING]:
        box.settle(entry, Stage.FAILED, f"more than {MAX_PENDING:,} notifications were waiting")
    return before - len(box.pending)


def turns(box: Outbox) -> Iterator[tuple[int, Entry]]:
    """The entries that no earlier one about the same incident holds back, each with the time of its next attempt."""
    queue, blocked = box.queue(), set[str]()
    newest, state = _newest(queue), box.state
    resume_ms = state.resume_ms
    if queue and queue[-1].order > max(entry.tried_before for entry in queue):
        resume_ms = earliest_ms(state)
    for entry in queue:
        if not entry.incidents & blocked:
            # Fresh news must not wait out the long pause of the message before it.
            latest = max((newest[incident].order for incident in entry.incidents), default=0)
            due_ms = 0 if latest > entry.tried_before else entry.due_ms
            yield max(due_ms, resume_ms, state.paused_until_ms), entry
        blocked |= entry.incidents
