from msgspec.structs import replace

from tests.support import MODEL, PARIS, imprint, ms, scored, write
from tocsin.records import Basis
from tocsin.store.flagged import Flag, flag_counts, flagged
from tocsin.store.upkeep import seal
from tocsin.weeks import HOUR_MS

TIME = ms("2015-11-13T21:30")
HOUR = TIME // HOUR_MS
MADE = imprint("Shelling in Paris", repost=True)


def test_flagged_posts_are_read_by_the_hour_until_only_their_hashes_remain(store, writer):
    post = scored(-(2**63), "2015-11-13T21:30", 7, 8, imprint=MADE)
    for _ in range(2):
        write(writer, [post, scored(2, scores=(0.1, 0.1))], replayed=False)
    assert flag_counts(store, ["2015-W46", "2015-W47"]) == {HOUR: 1}
    scores = {"violence": 0.9, "airstrike": 0.1}
    assert flagged(store, [HOUR, HOUR + 1]) == {
        HOUR: [Flag(post.key, TIME, PARIS, 7, 8, ("violence",), scores, MADE.sketch, True, "table", Basis.TEXT)]
    }
    seal(store, "2016-W01", lambda *_: {})
    assert flagged(store, [HOUR]) == {HOUR: [Flag(0, HOUR * HOUR_MS, PARIS, 7, 8, ("violence",), {"violence": 0.5})]}


def test_a_class_is_counted_but_is_no_flag(store, writer):
    model = replace(MODEL, classes=("airstrike",))
    write(writer, [scored(1, scores=(0.1, 0.9)), scored(2, author=2, wording=2, scores=(0.9, 0.9))], model=model)
    assert [(flag.key, flag.signals) for flag in flagged(store, [HOUR])[HOUR]] == [(2, ("violence",))]
    assert store.cells("2015-W46", model)[0].signals["airstrike"].voices == 2
