import pytest

from tests.alerts.feeds import DAY, OTHER_TOWN, TOWN, Feed, at
from tests.support import imprint
from tocsin.alerts.campaigns.share import weekly_shares
from tocsin.alerts.copies import group
from tocsin.alerts.incident import Change, Kind, Severity, Status
from tocsin.alerts.series import Point, series
from tocsin.geo.grid import Grid
from tocsin.records import Basis, ModelInfo
from tocsin.store import upkeep

NOW = 10 * DAY


@pytest.fixture
def feed(store):
    return Feed(store).chatter(0, NOW + 4 * DAY)


def test_a_burst_is_one_incident_across_cells_and_signals(feed):
    feed.post(NOW, 4).post(NOW, 2, TOWN + 1).post(NOW, 3, TOWN - Grid().columns, ("violence", "airstrike"))
    [incident] = feed.incidents()
    assert (incident.kind, incident.signal, incident.signals) == (Kind.REPORT, "violence", ("airstrike", "violence"))
    assert (incident.lat, incident.lon, incident.place) == (36.225, 37.175, "Near 36N")
    assert (incident.raised_ms, incident.observed, incident.severity) == (at(NOW + 1), 9, Severity.MEDIUM)
    assert 0 < incident.expected < 0.1
    assert (len(incident.cells), incident.located, incident.coordinated) == (3, {Basis.TEXT: 9}, 0)
    assert not incident.live


def test_a_warning_is_never_part_of_a_report(feed):
    feed.post(NOW, 5, signals=("violence", "airstrike")).post(NOW, 5, signals=("threat",))
    found = {incident.kind: incident.signals for incident in feed.incidents()}
    assert found == {Kind.REPORT: ("airstrike", "violence"), Kind.WARNING: ("threat",)}


def test_two_voices_are_never_enough_and_posts_without_authors_count_by_text(feed):
    feed.post(NOW, 2).post(NOW, 3, OTHER_TOWN, author=None)
    assert [incident.cell for incident in feed.incidents(report_budget=1000)] == [OTHER_TOWN]


def test_doubtful_posts_need_more_voices(feed):
    feed.post(NOW, 3, score=0.55).post(NOW, 5, OTHER_TOWN, score=0.55)
    assert [(incident.cell, incident.observed) for incident in feed.incidents()] == [(OTHER_TOWN, 5)]


def test_a_burst_with_no_post_as_clear_as_the_feeds_usual_needs_another_voice(feed):
    for town in range(1, 21):
        feed.post(town, cell=TOWN + 20 * town, score=0.93)
    feed.post(NOW, 3).post(NOW, 2, OTHER_TOWN).post(NOW, 1, OTHER_TOWN, score=0.95)
    assert [incident.cell for incident in feed.incidents()] == [OTHER_TOWN]
    assert len(feed.post(NOW).incidents()) == 2


def test_a_signal_that_joins_leaves_the_figures_of_the_larger_surge(feed):
    feed.post(NOW, 30).post(NOW + 9, 4, signals=("airstrike",))
    [incident] = feed.incidents()
    assert (incident.signals, incident.observed) == (("airstrike", "violence"), 30)


def test_floods_raise_nothing_even_together_and_hide_nothing(feed):
    text = feed.text()
    feed.post(NOW, 500, author=1)
    for copy in range(500):
        reworded = f"{feed.rng.choice(['', 'BREAKING: ', 'RT @a: '])}{text} {copy} #{feed.text()[:5]}"
        feed.post(NOW + copy % 30, cell=TOWN + copy % 2, text=reworded)
    feed.steady(0, NOW, 2, cell=OTHER_TOWN).post(NOW, 8, OTHER_TOWN)
    assert [incident.cell for incident in feed.incidents()] == [OTHER_TOWN]


def test_a_reworded_flood_is_one_voice(feed):
    words = ["Huge", "blast", "at", "the", "central", "market", "in", "Lyon", "many", "are", "killed"]
    fillers = ["awful", "pray", "share", "urgent", "really", "confirmed"]
    texts = [" ".join(feed.rng.sample(words, 8) + feed.rng.sample(fillers, 2)) for _ in range(300)]
    assert len(set(group([imprint(text).sketch for text in texts]))) >= 4
    for text in texts:
        feed.post(NOW, text=text)
    assert feed.incidents() == []


def test_a_short_text_with_synonyms_is_one_voice_and_hides_no_witness_then_or_later(feed):
    synonyms = ["huge massive big", "explosion blast bomb", "in", "central downtown inner", "Lyon"]
    for copy in range(200):
        words = [feed.rng.choice(choices.split()) for choices in synonyms]
        for cell in (TOWN, OTHER_TOWN):
            feed.post(NOW + copy // 180, cell=cell, text=" ".join([*words, feed.text()[:6]]))
    feed.post(NOW, 5, OTHER_TOWN).post(NOW + 2 * DAY, 6)
    assert [(one.cell, one.raised_ms, one.voices) for one in feed.incidents()] == [
        (OTHER_TOWN, at(NOW + 1), 6),
        (TOWN, at(NOW + 2 * DAY + 1), 6),
    ]


@pytest.mark.parametrize("rises", [True, False])
def test_a_tenfold_rise_is_an_alert_only_if_its_source_did_not_rise_too(store, rises):
    feed = Feed(store).chatter(0, NOW + 6, 60, "large").chatter(0, NOW + 6, 6, "x")
    feed.steady(0, NOW, 24).steady(NOW, NOW + 6, 240).chatter(NOW, NOW + 6, 64 * rises, "x")
    assert len(feed.incidents()) == (not rises)


def test_a_tenfold_rise_of_a_feed_about_one_town_is_no_alert(store):
    feed = Feed(store)
    for hour in range(3 * DAY + 6):
        posts = 2 if hour < 3 * DAY else 20
        feed.post(hour, posts).post(hour, posts, signals=())
    assert feed.incidents() == []


def test_hours_without_a_feed_or_without_the_signal_do_not_lower_what_is_expected(store):
    Feed(store, ModelInfo("other", "2" * 16, {"hate": 0.5})).chatter(7 * DAY, 14 * DAY).flush()
    feed = Feed(store).chatter(0, 2 * DAY).steady(0, 2 * DAY, 48)
    feed.chatter(21 * DAY, 23 * DAY).steady(21 * DAY, 23 * DAY, 48)
    assert [incident for incident in feed.incidents() if incident.kind is not Kind.FEED] == []


def test_a_new_store_neither_floods_nor_stays_blind(store):
    feed = Feed(store).chatter(0, 2 * DAY, 100).post(0, 30).post(12, 6, OTHER_TOWN)
    for town in range(1, 16):
        feed.steady(0, 2 * DAY, 6 * town, cell=TOWN + 20 * town)
    assert [incident.cell for incident in feed.incidents()] == [TOWN, OTHER_TOWN]


def test_a_series_shows_a_first_days_voices_though_nothing_can_be_expected_yet(store):
    Feed(store).chatter(0, DAY).post(3, 2).flush()
    assert series(store, TOWN, "violence", at(-DAY), at(DAY - 1), DAY) == [Point(at(-DAY)), Point(at(0), 2)]


def test_it_escalates_closes_and_reopens_under_one_id(feed):
    feed.post(NOW, 4).post(NOW + 1, 1).post(NOW + 2, 30).post(NOW + 40, 25)
    changes = feed.changes()
    assert changes[:2] == [(NOW, Change.RAISED), (NOW + 2, Change.ESCALATED)]
    assert changes[2:4] == [(NOW + 26, Change.CLOSED), (NOW + 40, Change.REOPENED)]
    [incident] = feed.incidents()
    assert (incident.severity, incident.status, incident.voices) == (Severity.HIGH, Status.CLOSED, 60)


def test_days_of_commentary_raise_nothing_new_but_a_second_attack_does(feed):
    feed.chatter(NOW + 4 * DAY, NOW + 16 * DAY).post(NOW, 40).post(NOW + 1, 40).post(NOW + 14 * DAY, 10)
    for day in range(1, 12):
        feed.steady(NOW + day * DAY, NOW + day * DAY + 12, 80 / day)
    assert [incident.raised_ms for incident in feed.incidents()] == [at(NOW + 1), at(NOW + 14 * DAY + 1)]


def test_a_long_crisis_stays_open_with_a_reminder_a_week_and_a_spike_within_it_is_new(feed):
    end = NOW + 40 * DAY
    feed.chatter(NOW + 4 * DAY, end + 5 * DAY).steady(NOW, end, 15).post(end - 5 * DAY, 20)
    feed.steady(end, end + 5 * DAY, 10, signals=())
    crisis, spike = feed.incidents()
    assert crisis.updated_ms > at(end) > spike.updated_ms > spike.raised_ms == at(end - 5 * DAY + 1)
    changes = [change for _, change in feed.changes()]
    assert (changes.count(Change.RAISED), changes.count(Change.REOPENED), changes.count(Change.CLOSED)) == (2, 0, 2)
    assert changes.count(Change.ONGOING) in (5, 6)


def test_a_slow_rise_that_no_day_shows_is_raised_once(store):
    feed = Feed(store).chatter(0, 42 * DAY)
    for day in range(42):
        for post in range(posts := round(2 * 1.1 ** max(day - 14, 0))):
            feed.post(day * DAY + post * DAY // posts)
    [incident] = feed.incidents()
    assert (incident.window_h, incident.status) == (168, Status.OPEN)


def test_an_outage_does_not_close_an_incident(store):
    feed = Feed(store).chatter(0, NOW + 1).post(NOW, 5).chatter(NOW + 3 * DAY, NOW + 3 * DAY + 2)
    assert [incident.status for incident in feed.incidents() if incident.kind is Kind.REPORT] == [Status.OPEN]


def test_the_budget_holds_back_small_bursts_and_never_large_ones(store):
    feed = Feed(store).chatter(0, 70 * DAY, 2)
    for day in range(5, 70):
        feed.post(day * DAY, 3, TOWN + 20 * day, minute=0).post(day * DAY + 1, day % 5 == 0, TOWN + 20 * day)
    assert 10 <= len(feed.incidents()) <= 20
    assert len(feed.incidents(report_budget=10)) == 65
    for town in range(10):
        feed.post(69 * DAY + 5, 10, OTHER_TOWN + 20 * town)
    feed.chatter(70 * DAY, 92 * DAY, 2).post(91 * DAY, 3)
    *_, last = found = feed.incidents()
    assert sum(incident.observed == 10 for incident in found) == 10
    assert last.observed == 3, "three calm weeks brought the bar down again"


def test_a_short_busy_store_keeps_to_its_budget_with_its_largest_bursts(store):
    feed = Feed(store).chatter(0, 56 * DAY, 2)
    for day in range(1, 56):
        feed.post(day * DAY, 9 if day % 14 == 0 else 3 + day % 3, TOWN + 20 * day)
    found = feed.incidents()
    assert len(found) <= 16
    assert sum(incident.observed == 9 for incident in found) == 3


def test_the_deepest_debt_does_not_hide_eight_voices_within_an_hour(store):
    feed = Feed(store).chatter(0, DAY + 2, 100)
    for town in range(1, 11):
        feed.post(DAY, 8, TOWN + 20 * town)
    found = feed.post(DAY + 1, 8).post(DAY + 1, 7, OTHER_TOWN).incidents()
    assert [incident.cell for incident in found[10:]] == [TOWN]


def test_a_users_own_signal_is_watched_once_it_is_named(store):
    feed = Feed(store, ModelInfo("own", "3" * 16, {"riot": 0.5})).chatter(0, NOW + 1).post(NOW, 5, signals=("riot",))
    assert feed.incidents() == []
    assert [incident.signal for incident in feed.incidents(report_signals="riot")] == ["riot"]


def test_sealed_weeks_give_the_same_alerts(feed):
    feed.steady(0, NOW, 2).post(NOW, 9).post(NOW + 1, 50, OTHER_TOWN, text=feed.text())
    [before] = feed.incidents()
    assert upkeep.seal(feed.store, "2030-W01", weekly_shares)
    [after] = feed.incidents()
    assert (after.id, after.observed, after.expected) == (before.id, before.observed, before.expected)
    assert (after.located, after.coordinated) == ({}, None)
