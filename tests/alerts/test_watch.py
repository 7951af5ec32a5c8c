import threading

import pytest

from tests.alerts.feeds import DAY, OTHER_TOWN, Feed, at, policy
from tests.support import wait_for
from tocsin.alerts import register, scan, shares, triage
from tocsin.alerts.incident import SOURCE_SILENT, Change, Status, Verdict
from tocsin.alerts.watch import Watch
from tocsin.store import watch
from tocsin.store.lease import Lease, LeaseLostError

NOW = 5 * DAY


class Live:
    """A live detector with a clock of its own, and all that subscribers have been told."""

    def __init__(self, store):
        self.store, self.feed = store, Feed(store).chatter(0, NOW + 1)
        self.lease = Lease(store, watch.JOB, 600)
        assert self.lease.hold()
        self.restart(NOW - 1)
        self.turn(NOW, 5)

    def restart(self, hour, minute=0, share_wait_s=60):
        self.feed.flush()
        self.watch = Watch(self.store, policy(), self.lease, at(hour, minute), share_wait_s)
        return self

    def turn(self, hour, minute):
        """The changes that subscribers hear of."""
        before = len(self.notices())
        self.feed.flush()
        for _ in range(4):
            self.watch.turn(at(hour, minute))
        return [notice.change for notice in self.notices()[before:]]

    def notices(self):
        return [notice for _, notice in register.notices(self.store)]


@pytest.fixture
def live(store):
    return Live(store)


def test_the_deciding_post_raises_a_provisional_alert_that_the_hour_confirms(live, store):
    live.feed.post(NOW, 2, minute=6)
    assert live.turn(NOW, 7) == []
    live.feed.post(NOW, minute=8)
    assert live.turn(NOW, 8) == [Change.RAISED]
    live.feed.post(NOW, minute=9)
    assert live.turn(NOW, 9) == live.turn(NOW + 1, 1) == []
    assert live.turn(NOW + 1, 3) == [Change.CONFIRMED]
    raised, confirmed = (notice.incident for notice in live.notices())
    assert (raised.provisional, raised.observed, raised.raised_ms) == (True, 3, at(NOW, 8))
    assert (confirmed.provisional, confirmed.observed, confirmed.id) == (False, 4, raised.id)

    [found] = live.feed.incidents()
    assert (found.id, found.observed, found.expected) == (confirmed.id, confirmed.observed, confirmed.expected)
    scan.keep(store, [found], watched=False)
    assert list(register.find(store)) == [confirmed]


def test_it_is_withdrawn_if_the_hour_turns_out_busy_everywhere(live):
    live.feed.post(NOW, 3, minute=6)
    assert live.turn(NOW, 7) == [Change.RAISED]
    live.feed.chatter(NOW, NOW + 1, 3000)
    assert live.turn(NOW + 1, 3) == [Change.WITHDRAWN]
    assert live.restart(NOW + 1, 4).turn(NOW + 1, 9) == []
    live.feed.post(NOW + 1, 12, minute=10)
    assert live.turn(NOW + 1, 11) == [Change.REOPENED]


def test_what_an_officer_confirmed_is_not_withdrawn(live, store):
    live.feed.post(NOW, 3, minute=6)
    live.turn(NOW, 7)
    incident = triage.rule(store, live.notices()[0].incident.id, Verdict.CONFIRMED, "ana", at(NOW, 8))
    live.feed.chatter(NOW, NOW + 1, 3000)
    assert live.turn(NOW + 1, 3) == []
    assert register.get(store, incident.id).status is Status.OPEN


def test_a_restart_at_any_point_repeats_nothing(live):
    live.feed.post(NOW, 5, minute=6)
    assert live.restart(NOW, 7).turn(NOW, 7) == [Change.RAISED]
    assert live.restart(NOW, 8).turn(NOW, 8) == []
    before_closing = watch.progress(live.store)
    assert live.restart(NOW, 9).turn(NOW + 1, 3) == [Change.CONFIRMED]
    watch.save_progress(live.store, before_closing, live.lease)
    assert live.restart(NOW + 1, 4).turn(NOW + 1, 9) == []
    live.feed.chatter(NOW + 1, NOW + 31)
    assert live.turn(NOW + 30, 9) == [Change.CLOSED]
    assert live.restart(NOW + 30, 10).turn(NOW + 30, 15) == []
    assert len({notice.incident.id for notice in live.notices()}) == 1


def test_posts_that_are_caught_up_with_alert_and_leave_no_silence(live):
    assert live.restart(NOW + 20).turn(NOW + 20, 0) == []
    live.feed.chatter(NOW + 1, NOW + 21).post(NOW + 4, 5)
    assert live.turn(NOW + 20, 1) + live.turn(NOW + 20, 5) == [Change.RAISED]
    [notice] = live.notices()
    assert (notice.incident.provisional, notice.incident.raised_ms) == (False, at(NOW + 20, 1))


def test_after_days_of_downtime_all_is_listed_and_only_the_recent_is_told(live, store):
    live.feed.chatter(NOW + 1, NOW + 4 * DAY + 1).post(NOW + 4, 5).post(NOW + 3 * DAY + 9, 9, OTHER_TOWN)
    assert live.restart(NOW + 4 * DAY).turn(NOW + 4 * DAY, 5) == [Change.RAISED]
    recent, old = register.find(store)
    assert (recent.live, old.live, old.status, old.raised_ms) == (True, False, Status.CLOSED, at(NOW + 5))


def test_replayed_posts_tell_nobody_until_live_ones_follow(live, store):
    live.feed.post(NOW, 5, minute=6)
    watch.mark_replayed(store, at(NOW, 6))
    assert live.turn(NOW, 7) == live.restart(NOW, 8).turn(NOW, 8) == []
    live.feed.post(NOW, minute=9)
    assert live.turn(NOW, 9) == [Change.RAISED]


def test_an_alert_does_not_wait_for_a_slow_coordinated_share(live, store, monkeypatch):
    measure, go = shares.coordinated, threading.Event()
    monkeypatch.setattr(shares, "coordinated", lambda *args: go.wait() and measure(*args))
    live.feed.post(NOW, 4, minute=6).post(NOW, 12, minute=6, text=live.feed.text())
    try:
        assert live.restart(NOW, 7, share_wait_s=0).turn(NOW, 7) == [Change.RAISED]
    finally:
        go.set()
    assert live.notices()[0].incident.coordinated is None
    wait_for(lambda: not live.turn(NOW, 8) and next(register.find(store)).coordinated == 0.75)


def test_a_dead_source_is_told(live):
    assert live.turn(NOW + 9, 5) == [Change.RAISED]
    assert live.notices()[0].incident.signal == SOURCE_SILENT


@pytest.mark.parametrize(
    ("verdict", "told", "on_closing", "on_growth", "left"),
    [
        (Verdict.ACKNOWLEDGED, [], [Change.CONFIRMED], Change.ESCALATED, None),
        (Verdict.CONFIRMED, [Change.VERIFIED], [Change.CONFIRMED], Change.ESCALATED, Verdict.CONFIRMED),
        (Verdict.DISMISSED, [], [], Change.ESCALATED, None),
        (Verdict.RETRACTED, [Change.RETRACTED], [], Change.REOPENED, None),
    ],
)
def test_a_verdict_stands_until_the_incident_grows(live, store, verdict, told, on_closing, on_growth, left):
    live.feed.post(NOW, 4, minute=6)
    live.turn(NOW, 7)
    [incident] = register.find(store)
    for _ in range(2):
        triage.rule(store, incident.id, verdict, "ana", at(NOW, 8))
    assert [notice.change for notice in live.notices()[1:]] == told
    assert live.turn(NOW + 1, 3) == on_closing
    assert register.get(store, incident.id).verdict is verdict
    live.feed.post(NOW + 1, 10, minute=4)
    assert live.turn(NOW + 1, 5) == [on_growth]
    assert register.get(store, incident.id).verdict is left


def test_a_detector_that_lost_its_lease_writes_nothing(live, store):
    rival = Lease(store, watch.JOB)
    assert not rival.hold()
    live.lease.release()
    assert rival.hold()
    assert not live.lease.extend()
    live.feed.post(NOW, 5, minute=6)
    with pytest.raises(LeaseLostError):
        live.turn(NOW, 7)
    assert list(register.find(store)) == live.notices() == []
