import os

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tocsin.batching import merged, records
from tocsin.records import Batch, Clues, Deletion, Post
from tocsin.streams import envelopes
from tocsin.streams.dead_letters import KEEP_MS, DeadLetter, FolderLetters
from tocsin.weeks import now_ms

EMPTY = Batch(key_fingerprint="k", collected_ms=0)


@given(st.lists(st.sampled_from([0, 100, 30_000, 100_000]), max_size=30), st.sampled_from([0, 2500]))
def test_envelopes_are_capped_and_join_up_again(lengths, deletions):
    posts = [Post(key, "x", 1, None, "字" * length, Clues(1.5, 2)) for key, length in enumerate(lengths)]
    batch = replace(EMPTY, posts=posts, deletions=[Deletion(key) for key in range(deletions)])
    sent = [envelopes.encode(piece) for piece in envelopes.split(batch)]
    for envelope in sent:
        held = len(records(envelopes.decode(envelope)))
        assert held == 1 or (len(envelope) <= envelopes.MAX_BYTES and held <= envelopes.MAX_RECORDS)
    assert list(merged(map(envelopes.decode, sent))) == [batch]


def test_batches_that_are_accounted_for_apart_are_never_joined():
    batches = [EMPTY, *[replace(EMPTY, receipt=("r", 1))] * 2, replace(EMPTY, replayed=True), EMPTY]
    assert list(merged(batches)) == batches


def test_a_dead_letter_expires_after_72_hours(tmp_path):
    letters = FolderLetters(tmp_path)
    for number in (1, 2):
        letters.put(DeadLetter(number, "score", "why", b"x"))
    (old,) = tmp_path.glob("dead-letters/1-*")
    os.utime(old, ((now_ms() - KEEP_MS) / 1000 - 1,) * 2)
    assert [letter.failed_ms for letter in letters.pending()] == [2]
    assert not old.exists()
