import threading

import pytest

from tocsin.agents.failures import Patience, Quarantine
from tocsin.errors import StageError, UnavailableError
from tocsin.records import Batch, Clues, Post, Unplaced, UnplacedPost
from tocsin.streams import envelopes
from tocsin.streams.dead_letters import FolderLetters


def batch(*texts):
    posts = [Post(key, "table", 0, None, text, Clues()) for key, text in enumerate(texts)]
    return Batch(
        key_fingerprint="k", collected_ms=0, posts=posts, unplaced=[UnplacedPost(-1, "x", 0, Unplaced.UNKNOWN)]
    )


def picky(batch):
    for post in batch.posts:
        if post.text.startswith("bad"):
            raise ValueError(post.text)
    return batch


@pytest.fixture
def quarantine(tmp_path):
    return Quarantine("locate", "posts", FolderLetters(tmp_path), 3, Patience())


def test_only_the_bad_posts_are_set_aside(quarantine, caplog):
    result = quarantine.call(picky, batch("a", "bad secret 1", "b", "c", "bad secret 2"))
    assert ([post.text for post in result.posts], len(result.unplaced), result.dead) == (["a", "b", "c"], 1, 2)
    letters = list(quarantine.letters.pending())
    assert {envelopes.decode(letter.payload).posts[0].text for letter in letters} == {"bad secret 1", "bad secret 2"}
    assert "secret" not in caplog.text + repr(letters)


def test_a_passing_failure_sets_nothing_aside(quarantine):
    failures = [RuntimeError()]

    def flaky(batch):
        if failures:
            raise failures.pop()
        return batch

    assert quarantine.call(flaky, batch("a")) == batch("a")
    assert list(quarantine.letters.pending()) == []


def test_a_run_of_failures_stops_the_stage_even_across_small_batches(quarantine):
    for text in ("bad", "bad", "good", "bad", "bad", "bad"):
        quarantine.call(picky, batch(text))
    with pytest.raises(StageError, match="more than 3 records in a row"):
        quarantine.call(picky, batch("bad"))


def test_a_broken_stage_sets_nothing_aside(quarantine):
    with pytest.raises(StageError):
        quarantine.call(picky, batch(*["bad"] * 50))
    assert list(quarantine.letters.pending()) == []


def test_an_outage_sets_nothing_aside(quarantine):
    def away(batch):
        raise UnavailableError("away")

    with pytest.raises(UnavailableError):
        quarantine.call(away, batch("a"))
    assert list(quarantine.letters.pending()) == []


def test_an_outage_is_waited_out_until_told_to_stop():
    outages = [UnavailableError("away")] * 4

    def step():
        if outages:
            raise outages.pop()
        return "done"

    stopped = threading.Event()
    stopped.set()
    for impatient in (Patience(), Patience(60, stopped)):
        with pytest.raises(UnavailableError):
            impatient(step)
    assert Patience(60)(step) == "done"
