from collections import Counter

import pytest
import redis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.support import MODEL, PARIS, ms, scored, write
from tocsin.errors import StoreError, TocsinError
from tocsin.geo.grid import Grid
from tocsin.records import Unplaced, UnplacedPost
from tocsin.store.activity import activity
from tocsin.store.counts import CellWeek, SignalCounts
from tocsin.store.identity import Kind
from tocsin.store.store import open_store
from tocsin.weeks import HOUR_MS, week_of_hour

WEEK = "2015-W46"
HOUR = ms("2015-11-13T21:00") // HOUR_MS


def everything(store):
    return [counts for week, model in store.weeks().items() for counts in store.cells(week, model)]


def unplaced(key, when="2015-11-13T21:00", source="table"):
    return UnplacedPost(key, source, ms(when), Unplaced.UNKNOWN)


def recount(posts):
    """The same counts by the plainest means."""
    groups = {}
    for post in posts:
        groups.setdefault((week_of_hour(post.time_ms // HOUR_MS), post.cell), []).append(post)
    for (week, cell), group in sorted(groups.items()):
        signals = {}
        for at, signal in enumerate(MODEL.thresholds):
            flagged = [post for post in group if post.scores[at] >= 0.5]
            authors = {post.wording if post.author is None else post.author for post in flagged}
            mean = pytest.approx(sum(post.scores[at] for post in group) / len(group), abs=1e-6)
            signals[signal] = SignalCounts(mean, len(flagged), min(len(authors), len({p.wording for p in flagged})))
        yield CellWeek(week, cell, len(group), len({post.author for post in group} - {None}), signals)


score = st.integers(0, 10**6).map(lambda n: n / 10**6) | st.just(0.5)
posts = st.builds(
    scored,
    key=st.integers(-(2**63), 2**63 - 1),
    when=st.sampled_from(["2015-11-13T21:00", "2015-11-15T23:59:59", "2015-11-16T00:00"]),
    author=st.none() | st.integers(1, 4),
    wording=st.integers(2**62, 2**62 + 3),
    cell=st.sampled_from([1, PARIS]),
    scores=st.tuples(score, score),
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(posts, max_size=40, unique_by=lambda post: post.key), st.randoms(use_true_random=True))
def test_counts_do_not_depend_on_order_batches_or_repeats(store, posts, rng):
    store.clear_exercise()
    writer = store.writer("key", Kind.EXERCISE)
    queue = [post for post in posts for _ in range(rng.randint(1, 3))]
    rng.shuffle(queue)
    tally = Counter()
    while queue:
        size = rng.randint(1, 30)
        tally += write(writer, queue[:size])
        del queue[:size]
    assert tally["counted"] == len(posts)
    assert everything(store) == list(recount(posts))


@pytest.mark.parametrize(
    ("author", "wording", "voices"),
    [(lambda n: 1, int, 1), (int, lambda n: 1, 1), (int, int, 500), (lambda n: None, lambda n: n % 7, 7)],
    ids=["one loud account", "one copied text", "many witnesses", "no authors"],
)
def test_voices(store, writer, author, wording, voices):
    write(writer, [scored(n, author=author(n), wording=wording(n)) for n in range(500)])
    assert everything(store)[0].signals["violence"] == SignalCounts(0.9, 500, voices)


def test_an_hour_counts_each_placed_post_once(store, writer):
    for _ in range(2):
        write(writer, [scored(1), scored(2, "2015-11-13T22:30"), scored(3, scores=(0, 0))])
    assert [hour.posts for hour in activity(store, [HOUR, HOUR + 1]).values()] == [{PARIS: 2}, {PARIS: 1}]


def test_unplaced_posts_show_that_a_feed_was_alive(store, writer):
    for _ in range(2):
        write(writer, [scored(0)], [unplaced(n) for n in range(1, 3000)] + [unplaced(-1, "2015-11-13T23:00", "x")])
    assert store.coverage(WEEK) == {"table": [HOUR], "x": [HOUR + 2]}
    assert activity(store, [HOUR])[HOUR].volumes["table"] == pytest.approx(3000, rel=0.03)
    assert everything(store)[0].posts == 1


def test_a_post_that_was_unplaced_can_be_placed_later(writer):
    assert write(writer, [], [unplaced(1), unplaced(1)]) == {"unplaced": 1, "duplicate": 1}
    assert write(writer, [scored(1), scored(2)], [unplaced(2)]) == {"counted": 2, "duplicate": 1}


def test_a_week_scored_by_another_model_refuses_the_whole_batch(store, writer):
    write(writer, [scored(1)])
    before = everything(store)
    other = replace(MODEL, name="other", digest="1" * 16)
    with pytest.raises(StoreError, match=r"2015-W46 was scored by test .* not by other .*--data-dir"):
        write(writer, [scored(2, "2015-01-01T00:00"), scored(1)], model=other)
    assert everything(store) == before
    assert write(writer, [scored(2, "2015-01-01T00:00")], model=other) == {"counted": 1}


def test_after_a_change_of_model_a_late_post_does_not_hold_up_a_live_feed(writer):
    write(writer, [scored(1)])
    live = {"model": replace(MODEL, digest="1" * 16), "replayed": False}
    posts = [scored(2), scored(3, "2015-11-16T09:00")]
    with pytest.raises(StoreError, match="cannot mix two models"):
        write(writer, posts, collected_ms=ms("2015-11-15T23:59"), **live)
    assert write(writer, posts, collected_ms=ms("2015-11-16T09:00"), **live) == {
        "week of another model": 1,
        "counted": 1,
    }


@pytest.mark.parametrize("scores", [(float("nan"), 0), (2, 0), (0.5,)])
def test_a_bad_score_writes_nothing(store, writer, scores):
    with pytest.raises(ValueError, match=r"score|zip"):
        write(writer, [scored(1), scored(2, scores=scores)])
    assert store.weeks() == {}


@pytest.mark.usefixtures("writer")
@pytest.mark.parametrize(
    ("different", "message"),
    [
        (("other key", Kind.REAL), "another hash key"),
        (("key", Kind.EXERCISE), "never mix"),
        (("key", Kind.REAL, Grid(0.1)), "cells of 0.05°, not 0.1°"),
    ],
)
def test_a_writer_that_differs_is_refused(store, different, message):
    with pytest.raises(StoreError, match=message):
        store.writer(*different)


def test_only_an_exercise_can_be_cleared(store, writer):
    write(writer, [scored(1)])
    store.clear_exercise()
    assert len(everything(store)) == 1


def test_a_store_emptied_or_upgraded_under_its_writer_is_refused(valkey, tmp_path):
    with valkey() as server, open_store(tmp_path, server.url) as store, redis.Redis.from_url(server.url) as raw:
        writer = store.writer("key")
        raw.hset("tocsin:meta", "format", "2")
        with pytest.raises(StoreError, match="emptied or replaced"):
            write(writer, [scored(1)])
        with pytest.raises(StoreError, match="has format 2"), open_store(tmp_path, server.url):
            pass


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--maxmemory-policy", "allkeys-lru"), "noeviction"),
        (("--appendonly", "no"), "appendonly yes"),
        (("--requirepass", "secret"), "refused the login"),
        (("--maxmemory", "1"), "out of memory"),
    ],
)
def test_an_unfit_server_is_refused(valkey, tmp_path, options, message):
    with (
        valkey(*options) as server,
        pytest.raises(TocsinError, match=message),
        open_store(tmp_path, server.url) as store,
    ):
        store.writer("key")
