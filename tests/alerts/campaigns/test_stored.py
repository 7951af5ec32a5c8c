import random

import pytest

from tests.alerts.campaigns.posts import CLAIM, REWORDED, UNRELATED, burst
from tests.support import PARIS, ms, write
from tocsin.alerts.campaigns.share import coordinated_share, weekly_shares
from tocsin.alerts.campaigns.stored import stored_campaigns
from tocsin.alerts.campaigns.summary import masked
from tocsin.export.cube import Cube
from tocsin.records import Deletion
from tocsin.store.flagged import flag_counts, flagged
from tocsin.store.upkeep import seal
from tocsin.weeks import hours_of

WEEK = "2015-W46"


def flags_of(store):
    return [flag for flags in flagged(store, flag_counts(store, [WEEK])).values() for flag in flags]


def test_a_share_counts_unflagged_members_but_no_later_post(store, writer):
    early = burst(REWORDED[:3], start="2015-11-13T20:57")
    unflagged = burst(REWORDED[3:], 4, "2015-11-13T21:01", scores=(0, 0), cell=1)
    write(writer, early + unflagged + burst(UNRELATED[:1], 10, "2015-11-13T20:00"))
    flags = flags_of(store)
    assert coordinated_share(store, flags, ms("2015-11-13T21:02")) == 0
    assert coordinated_share(store, flags, ms("2015-11-13T21:02") + 1) == 0.75


def test_a_share_is_unknown_without_authors_or_sketches(store, writer):
    later = ms("2016-01-01T00:00")
    write(writer, burst(REWORDED, author=None), replayed=False)
    assert coordinated_share(store, flags_of(store), later) is None
    write(writer, burst(REWORDED, 10) + burst(REWORDED, 20, repost=True), replayed=False)
    assert coordinated_share(store, flags_of(store), later) == 0.5
    seal(store, "2016-W01", weekly_shares)
    assert coordinated_share(store, flags_of(store), later) is None


@pytest.mark.parametrize("start", ["2015-11-13T00:00", "2015-11-13T09:00"], ids=["dates", "whole hours"])
def test_a_share_is_unknown_without_minutes(store, writer, start):
    write(writer, burst(REWORDED, 1, start, 0) + burst(UNRELATED[:2], 10, "2015-11-14T00:00", 0))
    assert coordinated_share(store, flags_of(store), ms("2016-01-01T00:00")) is None
    write(writer, burst(UNRELATED[:1], 20, "2015-11-10T09:05", cell=1))
    assert weekly_shares(store, WEEK) == {1: 0}
    assert stored_campaigns(store, hours_of(WEEK)) == []


def test_among_posts_with_minutes_a_whole_hour_is_believed_but_a_date_is_not(store, writer):
    dated, scheduled = burst(REWORDED, 1, "2015-11-13T00:00", 0), burst(REWORDED, 10, "2015-11-13T09:00", 0, cell=1)
    write(writer, dated + scheduled + burst(UNRELATED, 20, "2015-11-13T00:01", cell=2))
    assert weekly_shares(store, WEEK) == {1: 1, 2: 0}


def test_the_channel_is_the_same_in_any_order_and_after_sealing(store, writer):
    posts = burst(REWORDED) + burst(UNRELATED[:3], 10) + burst(UNRELATED, 20, cell=PARIS + 1)
    posts += burst(REWORDED, 30, cell=PARIS + 2, author=None)
    for post in random.Random(0).sample(posts * 2, 2 * len(posts)):
        write(writer, [post], replayed=False)

    def channel():
        cube = Cube(store, weekly_shares, "2.3,48.85,2.5,48.9")
        [tile] = cube.tiles(WEEK)
        return tile.values[cube.channels.index("coordinated_share"), 0].tolist()

    expected = pytest.approx([0.625, 0, float("nan"), float("nan")], nan_ok=True)
    assert channel() == expected
    assert seal(store, "2016-W01", weekly_shares) == [WEEK]
    assert channel() == expected
    assert store.call("KEYS", "*traces*") == []


def test_sealing_that_was_interrupted_is_finished_later(store, writer):
    write(writer, burst(REWORDED), replayed=False)
    with pytest.raises(ZeroDivisionError):
        seal(store, "2016-W01", lambda *_: 1 / 0)
    assert write(writer, burst(UNRELATED, 10)) == {"sealed week": 5}
    assert seal(store, "2016-W01", weekly_shares) == [WEEK]
    assert weekly_shares(store, WEEK) == {PARIS: 1}


def test_a_sample_lasts_only_as_long_as_its_evidence(store, writer):
    write(writer, burst([CLAIM], evidence=f"@someone {CLAIM}") + burst(REWORDED, 2, cell=1, scores=(0, 0)))
    [campaign] = stored_campaigns(store, hours_of(WEEK))
    assert (campaign.posts, campaign.cells, campaign.sample) == (6, {1: 5, PARIS: 1}, f"@… {CLAIM}")
    assert "army" not in repr(campaign)
    write(writer, deletions=[Deletion(1)])
    assert [campaign.sample for campaign in stored_campaigns(store, hours_of(WEEK))] == [None]


@pytest.mark.parametrize(
    "text",
    [
        "ask @anna.",
        "问＠anna_k",
        "@anna@social.example",
        "@anna.bsky.social",
        "write to anna.k@mail.example",
        "https://twitter.com/anna/status/1",
        "t.me/anna",
        "https://social.example/users/anna/statuses/1",
        "https://social.example/@anna/1",
    ],
)
def test_a_sample_names_no_account(text):
    assert "anna" not in masked(f"Look\n{text} now")
    assert masked(f"Look\n{text} https://news.example/a").endswith(" https://news.example/a")
