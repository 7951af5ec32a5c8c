"""Works through one subscription's outbox.

1. Claim the outbox, and note that the subscriber may have heard. A crash from here on leads to a repeat, not a gap.
2. Send.
3. Record the outcome and release the claim.
"""

import logging
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from tocsin.alerts.delivery import channels, digest, metrics, schedule
from tocsin.alerts.delivery.message import CANCELS, Message, compose
from tocsin.alerts.delivery.outbox import Entry, Outbox, Told
from tocsin.alerts.delivery.outcome import Outcome, Stage
from tocsin.alerts.delivery.settings import DeliverySettings
from tocsin.alerts.delivery.subscription import Subscription
from tocsin.store.store import Store
from tocsin.weeks import now_ms

CLAIM_MARGIN_MS = 6000
NEVER = 1 << 62

log = logging.getLogger(__name__)


class Rest(NamedTuple):
    """An outbox as it was last seen: nothing is due in it until this time, or until its version moves."""

    until_ms: int = NEVER
    version: int = -1
    health: str = "working"
    queued_ms: tuple[int, ...] = ()
    """Of each entry that waits."""
    earliest_ms: int = 0
    """Its receiver is down, and until then no change is worth a look."""

    def is_over(self, version: int, now_ms: int) -> bool:
        return self.until_ms <= now_ms or (version != self.version and self.earliest_ms <= now_ms)


@dataclass(frozen=True)
class Courier:
    store: Store
    subscription: Subscription
    settings: DeliverySettings
    clock: Callable[[], int] = now_ms
    persist: Callable[[Callable[[], None]], None] = lambda step: step()
    """Repeats a step while the store is away. An outcome that goes unrecorded is sent again."""
    report: Callable[[Rest], None] = lambda rest: None

    def work(self, stop: threading.Event) -> Rest:
        """Send all that is due."""
        while not stop.is_set() and (box := Outbox.open(self.store, self.subscription.id)):
            rest = Rest(0, box.version, box.state.health, tuple(entry.queued_ms for entry in box.queue()))
            self.report(rest)
            if until_ms := self._step(box, self.clock()):
                return rest._replace(until_ms=until_ms, earliest_ms=schedule.earliest_ms(box.state))
        return Rest()

    def _step(self, box: Outbox, now: int) -> int | None:
        """Make one change, or return the time until which there is none to make."""
        if box.state.claimed_until_ms > now:
            return box.state.claimed_until_ms
        if daily := self.subscription.digest:
            digest.fold(self.store, box, self.subscription, daily, now)
        abandoned = schedule.give_up(box, now)
        if box.changed:
            if box.commit() and abandoned:
                metrics.ABANDONED.labels(channels.kind(self.subscription.channel)).inc(abandoned)
                log.warning("Gave up %d for %s. See `tocsin subscriptions outbox`.", abandoned, self.subscription.id)
            return None
        turns = list(schedule.turns(box))
        if not (due := [entry for due_ms, entry in turns if due_ms <= now]):
            return min([daily.next_ms(now) if daily else NEVER, *(due_ms for due_ms, _ in turns)])
        self._attempt(box, min(due, key=lambda entry: (entry.attempts > 0, entry.tried_ms, entry.order)), now)
        return None

    def _attempt(self, box: Outbox, entry: Entry, now: int) -> None:
        told = {incident: box.told(incident) for incident in entry.incidents}
        message = compose(entry, told, box.pending.values(), now)
        if isinstance(message, str):
            box.settle(entry, Stage.SKIPPED, message)
            box.commit()
            return
        box.state.claim = claim = secrets.token_hex(8)
        box.state.claimed_until_ms = now + round(1000 * self.settings.send_timeout_s) + CLAIM_MARGIN_MS
        newest = max(other.order for other in box.pending.values())
        box.put(replace(entry, attempts=entry.attempts + 1, tried_ms=now, tried_before=newest))
        for item in message.items:
            box.tell(item.notice.incident.id, message.told(item, surely=False))
        if box.commit():
            outcome = channels.send(self.subscription, message, self.settings)
            self._count(message, outcome, box.state.problem)
            self.persist(partial(self._record, claim, message, outcome, told))

    def _count(self, message: Message, outcome: Outcome, last_problem: str) -> None:
        channel = channels.kind(self.subscription.channel)
        metrics.ATTEMPTS.labels(channel, "failed" if outcome.problem else "delivered").inc()
        if not outcome.problem:
            metrics.DELAY.labels(channel).observe(max(self.clock() - message.time_ms, 0) / 1000)
        elif outcome.problem != last_problem:
            log.warning("Cannot notify %s: %s.", self.subscription.id, outcome.problem)

    def _record(self, claim: str, message: Message, outcome: Outcome, told: dict[str, Told]) -> None:
        # If the claim ran out and another process took over, that one's outcome counts.
        while (box := Outbox.open(self.store, self.subscription.id)) and box.state.claim == claim:
            if entry := box.pending.get(message.id):
                if outcome.problem:
                    self._failed(box, entry, outcome, told)
                else:
                    self._delivered(box, entry, message, told)
            box.state.claim, box.state.claimed_until_ms, box.state.problem = "", 0, outcome.problem
            if box.commit():
                return

    def _failed(self, box: Outbox, entry: Entry, outcome: Outcome, told: dict[str, Told]) -> None:
        now = self.clock()
        due_ms = now + schedule.pause_ms(entry.attempts)
        box.put(replace(entry, due_ms=due_ms, problem=outcome.problem, rejected=outcome.rejected))
        box.state.disabled = outcome.gone
        box.state.failures += 1
        box.state.failed_ms, box.state.resume_ms = now, now + schedule.pause_ms(box.state.failures)
        box.state.paused_until_ms = now + round(1000 * outcome.retry_after_s) if outcome.retry_after_s else 0
        if not outcome.doubtful:
            for incident, before in told.items():
                box.tell(incident, before)

    def _delivered(self, box: Outbox, entry: Entry, message: Message, told: dict[str, Told]) -> None:
        box.settle(entry, Stage.DELIVERED)
        box.state.failures = box.state.resume_ms = box.state.paused_until_ms = 0
        # A digest leaves out the cancel of what was never heard of, and no older digest may then bring that back.
        for incident in (notice.incident for notice in entry.notices if notice.change in CANCELS):
            if incident.revision > told[incident.id].revision:
                box.tell(incident.id, Told(incident.revision))
        for item in message.items:
            box.tell(item.notice.incident.id, message.told(item, surely=True))
        for other in box.queue():
            if other.due_ms and not other.rejected:  # the receiver is back
                box.put(replace(other, due_ms=0))
