import pytest

from tests.alerts.feeds import DAY, OTHER_TOWN, START, Feed
from tests.support import free_port, healthy, metrics, wait_for, write_csv
from tocsin.alerts import register
from tocsin.alerts.incident import Change
from tocsin.app import doctor, parts
from tocsin.app.replay import replay
from tocsin.errors import StoreError
from tocsin.settings import load_settings
from tocsin.store import watch
from tocsin.store.feeds import Feed as Cursor
from tocsin.store.feeds import save_feed
from tocsin.tables import ReadOptions
from tocsin.weeks import HOUR_MS, now_ms


def test_a_stand_by_takes_over_from_a_killed_detector_and_repeats_nothing(cli, store, services, tmp_path):
    settings, now = load_settings(data_dir=cli.data_dir), now_ms() // HOUR_MS - START
    feed = Feed(store, key=parts.hasher(settings).fingerprint()).chatter(now - 2 * DAY, now + 2).flush()
    save_feed(store, "x", Cursor())

    def raised():
        return [notice.incident.place for _, notice in register.notices(store) if notice.change is Change.RAISED]

    [(ok, detail)] = doctor._detector(settings)
    assert not ok
    assert "tocsin worker alerts" in detail

    first = services.start(cli, "worker", "alerts")
    feed.post(now, 5).flush()
    assert wait_for(raised) == ["Aleppo"]
    assert [ok for ok, _ in doctor._detector(settings)] == [True]
    posts = write_csv(tmp_path / "old.csv", [{"time": "2015-11-13T21:00", "text": "Paris"}])
    with pytest.raises(StoreError, match="has a live detector"):
        replay([posts], ReadOptions(), store, settings)

    second = services.start(cli, "worker", "alerts", "--metrics-port", port := free_port())
    wait_for(lambda: healthy(port))
    assert metrics(port)["tocsin_detector_leading",] == 0
    first.kill()
    feed.post(now, 9, OTHER_TOWN).flush()
    wait_for(lambda: metrics(port).get(("tocsin_open_alerts", "report", "medium")))
    assert raised() == ["Aleppo", "Kharkiv"]
    second.terminate()
    assert second.wait(10) == 0
    assert not doctor.is_held(store, watch.JOB)


def test_a_replay_marks_its_posts_as_history(store, tmp_path, scorer, monkeypatch):
    monkeypatch.setattr(parts, "scorer", lambda settings: scorer)
    posts = write_csv(tmp_path / "old.csv", [{"time": f"2015-11-{day}T00:00Z", "text": "Paris"} for day in (14, 13)])
    replay([posts], ReadOptions(), store, load_settings(data_dir=tmp_path / "data", batch_size=1))
    assert watch.replayed_ms(store) == 1_447_459_200_000
