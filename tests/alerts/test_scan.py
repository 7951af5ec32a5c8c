import pytest

from tests.alerts.feeds import DAY, OTHER_TOWN, START, TOWN, Feed, at, policy
from tocsin.alerts import register, scan, triage
from tocsin.alerts.incident import Kind, Severity, Verdict
from tocsin.alerts.register import Filter
from tocsin.alerts.series import series
from tocsin.store import incidents

NOW = 6 * DAY


@pytest.fixture
def feed(store):
    return Feed(store).chatter(0, NOW + 2 * DAY)


def scanned(feed, **settings):
    scan.keep(feed.store, feed.incidents(**settings), watched=False)
    return list(register.find(feed.store))[::-1]


def test_later_posts_change_nothing_about_earlier_hours(store):
    feed = Feed(store)

    def live(first, stop, hourly):
        feed.chatter(first, stop, hourly)
        for town in range(12):
            feed.steady(first, stop, town / 2, cell=TOWN + 20 * town)
            feed.post(feed.rng.randrange(first, stop), 3 + town % 5, TOWN + 20 * town)
        return list(scan.steps(store, policy(), feed.span()))

    feed.post(17 * DAY + 3, 6, OTHER_TOWN)
    early = live(0, 17 * DAY + 5, 5)
    feed.post(17 * DAY + 5, 60, OTHER_TOWN)
    late = live(17 * DAY + 5, 24 * DAY, 50)
    assert len(late) > len(early) > 6
    assert [step for step in late if step[0].updated_ms <= at(17 * DAY + 5)] == early


def test_the_hour_in_progress_is_left_alone(feed):
    assert scan.span(feed.flush().store, at(NOW, 30)) == range(START, START + NOW)


def test_scanning_again_changes_nothing_and_tells_nobody(feed, store):
    first = scanned(feed.post(NOW, 5))
    triage.rule(store, first[0].id, Verdict.RETRACTED, "ana", at(NOW + 50))
    [again] = scanned(feed)
    assert again.verdict is Verdict.RETRACTED
    assert scanned(feed) == [again]
    assert register.notices(store) == []


def test_ids_and_verdicts_outlive_late_posts_and_a_smaller_budget(feed, store):
    feed.post(NOW, 9).post(NOW + 1, 3, OTHER_TOWN).post(NOW + 2, 3, TOWN + 100)
    moved, judged, _ = scanned(feed, report_budget=10)
    triage.rule(store, judged.id, Verdict.CONFIRMED, "ana", at(NOW + 50))
    cursor = incidents.end(store, incidents.Stream.CHANGES)
    after = scanned(feed.post(NOW - 1, 9), report_budget=0.01)
    assert [(one.id, one.raised_ms) for one in after] == [(moved.id, at(NOW)), (judged.id, judged.raised_ms)]
    assert [now for _, _, now in register.changes(store, cursor)] == [after[0], None]


def test_incidents_come_filtered_and_in_pages(feed, store):
    for town in range(5):
        feed.post(NOW + town // 3, 7 + town, TOWN + 20 * town)
    every = scanned(feed.post(NOW, 6, signals=("hate",)))[::-1]
    first = register.page(store, Filter(), 4)
    assert first + register.page(store, Filter(), 4, (first[-1].raised_ms, first[-1].id)) == every
    assert len(every) == 6

    def count(**wanted):
        return len(list(register.find(store, Filter(**wanted))))

    assert (count(kinds=[Kind.WARNING]), count(signals=["violence"]), count(severity=Severity.MEDIUM)) == (1, 5, 4)
    assert (count(first_ms=at(NOW + 2)), count(cell=TOWN), count(countries=["FR"])) == (2, 2, 0)


def test_a_series_shows_the_burst_above_its_band_and_a_gap_as_unknown(store):
    Feed(store).chatter(0, NOW + DAY).steady(0, NOW + DAY, 10).post(NOW, 30).flush()
    *calm, burst, gap = series(store, TOWN + 1, "violence", at(2 * DAY), at(NOW + 2 * DAY - 1), DAY)
    assert len(calm) == 4
    assert all(point.low <= point.voices <= point.high and 6 < point.expected < 14 for point in calm)
    assert burst.start_ms == at(NOW)
    assert burst.voices > burst.high
    assert (gap.voices, gap.expected) == (None, None)
