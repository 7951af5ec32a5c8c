from tests.alerts.feeds import DAY, OTHER_TOWN, TOWN, Feed, at
from tocsin.alerts.incident import AREA_SILENT, SOURCE_SILENT, Change, Kind

NOW = 5 * DAY


def test_a_source_that_stops_is_one_alert_until_it_is_back(store):
    feed = Feed(store).chatter(0, NOW, 40).chatter(NOW, NOW + DAY, 1).chatter(NOW + 3 * DAY, NOW + 4 * DAY, 40)
    assert feed.changes() == [(NOW, Change.RAISED), (NOW + 3 * DAY, Change.CLOSED)]
    [incident] = feed.incidents()
    assert (incident.kind, incident.signal, incident.place, incident.lat) == (Kind.FEED, SOURCE_SILENT, "x", None)
    assert (incident.observed, incident.expected, incident.since_ms) == (1, 40, at(NOW))


def test_nights_are_no_outage_but_a_lost_day_is(store):
    feed = Feed(store)
    for day in (0, 1, 2, 3, 4, 5, 6, 8):
        feed.chatter(day * DAY, day * DAY + 16, 20)
    assert [incident.since_ms for incident in feed.incidents() if incident.since_ms > at(3 * DAY)] == [at(6 * DAY + 16)]


def test_a_busy_area_that_falls_silent_is_an_alert_and_a_place_once_in_the_news_is_not(store):
    feed = Feed(store).chatter(0, NOW + 2 * DAY, 20).steady(DAY, 2 * DAY, 600, cell=OTHER_TOWN, signals=())
    for hour in (*range(NOW), *range(NOW + DAY, NOW + 2 * DAY)):
        feed.post(hour, 3, signals=()).post(hour, 2, TOWN + 2, signals=())
    [incident] = feed.incidents()
    assert (incident.signal, incident.cell, incident.cells) == (AREA_SILENT, TOWN, (TOWN, TOWN + 2))
    assert at(NOW) == incident.since_ms < incident.raised_ms < at(NOW + 12)
    assert incident.until_ms == at(NOW + DAY)


def test_the_areas_of_a_dead_source_are_not_reported_apart(store):
    feed = Feed(store).chatter(0, NOW + DAY, 50, "large")
    for hour in range(NOW):
        feed.post(hour, 5, signals=()).post(hour, 5, OTHER_TOWN, signals=())
    assert [incident.signal for incident in feed.incidents()] == [SOURCE_SILENT]
