import pytest

from tests.support import MODEL, ms, scored, wait_for, write
from tocsin.alerts.campaigns.share import weekly_shares
from tocsin.records import Deletion, Unplaced, UnplacedPost
from tocsin.store import keys
from tocsin.store.receipts import Receipts
from tocsin.store.store import open_store
from tocsin.store.upkeep import oldest_open_week, rewrite_daily, seal

WITNESS = scored(1, author=50, evidence="They are shooting", alias=70)


def texts(store):
    return [post.text for post in store.evidence_of([1, 2]).values()]


def test_text_is_kept_only_for_flagged_posts_and_for_30_days(store, writer):
    write(writer, [WITNESS, scored(2, scores=(0.1, 0.1), evidence="Calm")])
    assert texts(store) == ["They are shooting"]
    for key in (f"{keys.EVIDENCE}1", f"{keys.OWNS}50"):
        assert store.call("TTL", key) == pytest.approx(30 * 86_400, abs=600)


@pytest.mark.parametrize("handle", [1, 50, 70], ids=["post", "account", "alias"])
@pytest.mark.parametrize("order", ["after", "overtaking", "same batch"])
def test_a_deletion_removes_the_evidence_and_keeps_the_count(store, writer, handle, order):
    posts, deletions = [WITNESS, scored(2, author=51, evidence="Another report")], [Deletion(handle)]
    steps = [(posts, deletions)] if order == "same batch" else [(posts, []), ([], deletions)]
    for some, deleted in reversed(steps) if order == "overtaking" else steps:
        write(writer, some, deletions=deleted)
    write(writer, posts)
    assert texts(store) == ["Another report"]
    assert store.cells("2015-W46", MODEL)[0].posts == 2


def test_the_daily_rewrite_erases_deleted_text_from_disk(tmp_path):
    def on_disk():
        return b"".join(path.read_bytes() for path in tmp_path.glob("store/appendonlydir/*"))

    with open_store(tmp_path) as store:
        store.call("CONFIG", "SET", "rdbcompression", "no")
        write(store.writer("key"), [WITNESS, scored(2, author=51, evidence="Another report")])
        write(store.writer("key"), deletions=[Deletion(1)])
        assert b"They are shooting" in on_disk()
        rewrite_daily(store)
        rewrite_daily(store)
        wait_for(lambda: b"They are shooting" not in on_disk())
        assert store.call("INFO", "persistence")["aof_rewrites"] == 1
    assert b"Another report" in on_disk()


def test_a_week_seals_90_days_after_it_ends():
    assert oldest_open_week(ms("2016-02-13T23:59"), 90) == "2015-W46"
    assert oldest_open_week(ms("2016-02-14T00:00"), 90) == "2015-W47"


def test_a_sealed_week_keeps_its_counts_drops_its_ids_and_refuses_more(store, writer):
    write(writer, [scored(1), scored(2, "2015-11-20T00:00")], replayed=False)
    before = store.cells("2015-W46", MODEL)
    assert (seal(store, "2015-W47", weekly_shares), seal(store, "2015-W47", weekly_shares)) == (["2015-W46"], [])
    assert store.call("EXISTS", *keys.until_sealed("2015-W46")) == 0
    late = [UnplacedPost(5, "x", ms("2015-11-13T01:00"), Unplaced.UNKNOWN)]
    assert write(writer, [scored(1), scored(3), scored(4, "2015-11-20T00:00")], late) == {
        "sealed week": 3,
        "counted": 1,
    }
    assert store.cells("2015-W46", MODEL) == before
    assert list(store.coverage("2015-W46")) == ["table"]


def test_a_week_that_a_replay_wrote_to_never_seals(store, writer):
    write(writer, [scored(1)])
    assert seal(store, "2030-W01", weekly_shares) == []
    assert write(writer, [scored(1), scored(2)]) == {"duplicate": 1, "counted": 1}


def test_a_batch_delivered_twice_leaves_one_receipt(store, writer):
    for _ in range(2):
        write(writer, [scored(1), scored(2)], receipt=("run", 0), dead=1)
    receipts = Receipts(store, "run")
    assert (receipts.stored(), receipts.tally()) == (1, {"counted": 2, "dead letter": 1})
