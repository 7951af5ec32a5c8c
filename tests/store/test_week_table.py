import random
import threading
from datetime import UTC, datetime

from tests.support import MODEL, scored, wait_for, write, write_csv
from tocsin.app import parts
from tocsin.app.replay import replay
from tocsin.app.upkeep import keep_up
from tocsin.settings import load_settings
from tocsin.store import keys, week_table
from tocsin.store.upkeep import seal
from tocsin.tables import ReadOptions

WEEK = "2015-W46"


def add(store, cell, count=1, when="2015-11-13T21:00"):
    ids = [random.getrandbits(62) for _ in range(count)]
    write(store.writer("key"), [scored(key, when, author=key, wording=key, cell=cell) for key in ids], replayed=False)


def check(store):
    table, stored = week_table.read(store, WEEK, MODEL), store.cells(WEEK, MODEL)
    shown = zip(table.cells, table.posts, table.flagged[0], table.voices[0], strict=True)
    counted = ((one, one.signals["violence"]) for one in stored)
    assert list(shown) == [(one.cell, one.posts, own.flagged, own.voices) for one, own in counted]


def test_a_packed_week_is_never_stale(store):
    add(store, 9, 127)
    for cell, when in ((9, "13T21"), (5, "13T21"), (9, "09T00"), (7, "15T23")):
        assert [week_table.pack(store, WEEK, MODEL) for _ in range(2)] == [True, False]
        check(store)
        add(store, cell, when=f"2015-11-{when}:00")
        check(store)
    week_table.pack(store, WEEK, MODEL)
    add(store, 9)
    assert seal(store, "2016-W01", lambda store, week: {})
    check(store)
    assert [week_table.pack(store, WEEK, MODEL) for _ in range(2)] == [True, False]
    check(store)


def test_reading_writes_nothing_and_scans_no_packed_week(store, monkeypatch):
    add(store, 9)
    check(store)
    assert not store.call("EXISTS", keys.table(WEEK))
    week_table.pack(store, WEEK, MODEL)
    monkeypatch.delattr(week_table, "_scan")
    check(store)


def test_a_live_store_packs_its_past_weeks(store, tmp_path):
    add(store, 9)
    add(store, 9, when=f"{datetime.now(UTC):%Y-%m-%dT%H:%M}")
    stop = threading.Event()
    (chores := threading.Thread(target=keep_up, args=(store, load_settings(data_dir=tmp_path), stop))).start()
    try:
        assert wait_for(lambda: store.call("KEYS", keys.table("*-W??"))) == [keys.table(WEEK).encode()]
    finally:
        stop.set()
        chores.join()
    assert not week_table.pack(store, WEEK, MODEL), "it was packed after it was sealed"


def test_a_replay_packs_its_weeks(store, tmp_path, scorer, monkeypatch):
    monkeypatch.setattr(parts, "scorer", lambda settings: scorer)
    posts = write_csv(tmp_path / "old.csv", [{"time": "2015-11-13T21:00Z", "text": "Shelling in Aleppo"}])
    replay([posts], ReadOptions(), store, load_settings(data_dir=tmp_path / "data"))
    assert store.call("EXISTS", keys.table(WEEK))
