"""Live detection: the detector, fed from the store as posts arrive."""

from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from tocsin.alerts import register
from tocsin.alerts.detector import Detector, Progress
from tocsin.alerts.history import SPAN_H, History
from tocsin.alerts.incident import Change, Incident, Status, Verdict
from tocsin.alerts.lifecycle import LATE_H, Moment, Step
from tocsin.alerts.policy import Policy
from tocsin.alerts.shares import Shares
from tocsin.alerts.surges import REPEAT_H
from tocsin.store import watch
from tocsin.store.flagged import flag_counts
from tocsin.store.lease import Lease
from tocsin.store.store import Store
from tocsin.weeks import HOUR_MS, week_of_hour

GRACE_MS = 120_000
"""An hour closes this long after its end, and after a start, so that posts on their way still count in it."""
_HOURS_A_TURN = 24


def _respecting(verdict: Verdict | None, change: Change | None) -> tuple[Verdict | None, Change | None]:
    """What is left of an officer's verdict after a change, and what subscribers hear."""
    if change in (Change.ESCALATED, Change.REOPENED) and verdict is not Verdict.CONFIRMED:
        # A real attack may follow a false alarm at the same place, so it needs a fresh look.
        return None, Change.REOPENED if verdict is Verdict.RETRACTED else change
    ends = change in (Change.CLOSED, Change.WITHDRAWN)
    return verdict, None if verdict is Verdict.RETRACTED or (verdict is Verdict.DISMISSED and not ends) else change


class Watch:
    """After any failure, make a new one: it takes up from what is stored, and judges the last hours again."""

    def __init__(self, store: Store, policy: Policy, lease: Lease, now_ms: int, share_wait_s: float = 0.5) -> None:
        self._store = store
        self._lease = lease
        self._shares = Shares(store, share_wait_s)
        self._started_ms = now_ms
        self._exercise = store.is_exercise()
        self._counts: dict[int, int] | None = None
        saved = watch.progress(store)
        progress = msgspec.json.decode(saved, type=Progress) if saved else Progress(now_ms // HOUR_MS - LATE_H)
        recent = min(progress.closed, now_ms // HOUR_MS - LATE_H) - REPEAT_H
        known = (one for one in register.find(store) if one.status is Status.OPEN or one.surge_hour >= recent)
        self.detector = Detector(History(store.grid(), policy.signals), policy, progress, known)
        self._history = self.detector.history
        self._unread = progress.closed + 1 - SPAN_H
        self._replayed_ms = watch.replayed_ms(store)

    def _save(self, incident: Incident, change: Change | None) -> Step:
        if change:
            incident = replace(incident, coordinated=self._shares.of(incident))
        while True:
            # Officers change the verdict alone, so their writes and this one never undo each other.
            stored = register.get(self._store, incident.id)
            if stored and stored.verdict is Verdict.CONFIRMED and change is Change.WITHDRAWN:
                incident, change = replace(incident, status=Status.OPEN), None  # an officer's word beats the counts
            verdict, told = _respecting(stored.verdict if stored else None, change)
            merged = replace(incident, verdict=verdict, revision=stored.revision if stored else 0)
            if saved := register.save(self._store, replace(merged, exercise=self._exercise), told, lease=self._lease):
                self.detector.incidents[saved.id] = saved
                return saved, change

    def _save_all(self, steps: Iterable[Step]) -> list[Step]:
        return [self._save(incident, change) for incident, change in steps]

    def _close(self, last: int, now_ms: int) -> list[Step]:
        moment, steps = Moment(now_ms, watch.replayed_ms(self._store)), []
        for hour in range(self.detector.progress.closed + 1, last + 1):
            steps += self._save_all(self.detector.close(hour, moment))
        watch.save_progress(self._store, msgspec.json.encode(self.detector.progress), self._lease)
        return steps

    def _poll(self, now_ms: int) -> list[Step]:
        now = now_ms // HOUR_MS
        span = range(now - LATE_H - SPAN_H, now + 2)  # a source's clock may be ahead
        counts = flag_counts(self._store, {week_of_hour(hour) for hour in span})
        before, self._counts = self._counts, counts
        changed = [hour for hour in span if before is None or counts.get(hour) != before.get(hour)]
        if not changed:
            return []
        # A backlog may have covered other hours too, with no flagged post in them.
        unknown = [hour for hour in span if hour not in self._history.activity]
        new = self._history.read(self._store, changed, [*unknown, *(hour - 1 for hour in changed), now])
        cells = {near for post in new for near in self._history.around(post.flag.cell)}
        # What arrives while this watch runs is news whatever its time, unless a replay is still writing.
        replayed_ms = watch.replayed_ms(self._store)
        moment = Moment(now_ms, replayed_ms if before is None or replayed_ms != self._replayed_ms else 0)
        hours = range(max(changed[0], now - LATE_H), span[-1] + 1)
        judged = (self.detector.judge(hour, cells & self._history.active(hour), moment) for hour in hours)
        return [step for steps in judged for step in self._save_all(steps)]

    def turn(self, now_ms: int) -> list[Step]:
        """Do what is due, a day's work at most, and return what changed."""
        for incident_id, share in self._shares.late():
            if (incident := self.detector.incidents.get(incident_id)) and incident.coordinated != share:
                self._save(replace(incident, coordinated=share), None)
        closed, now = self.detector.progress.closed, now_ms // HOUR_MS
        if closed < now - LATE_H:
            last = min(closed + _HOURS_A_TURN, now - LATE_H)
            self._history.read(self._store, range(self._unread, last + 1))
            self._unread = last + 1
            return self._close(last, now_ms)
        steps = self._poll(now_ms)
        due = (now_ms - GRACE_MS) // HOUR_MS - 1
        if closed < due and now_ms >= self._started_ms + GRACE_MS:
            # No poll notices unflagged posts, and they may have come for any hour.
            self._history.read(self._store, (), range(closed - SPAN_H, now + 1))
            steps += self._close(due, now_ms)
        return steps
