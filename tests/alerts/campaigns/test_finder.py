import random
import weakref
from dataclasses import dataclass

import pytest
from faker import Faker

from tests.alerts.campaigns.posts import CLAIM, REWORDED, UNRELATED, burst
from tests.support import imprint
from tocsin.alerts.campaigns import finder
from tocsin.alerts.campaigns.bursts import Rule
from tocsin.alerts.campaigns.finder import find_campaigns


def found(posts, *rule):
    campaigns = find_campaigns(sorted(posts, key=lambda post: (post.time_ms, post.key)), Rule(*rule))
    return sorted(([post.key for post in campaign.posts], campaign.shared) for campaign in campaigns)


@pytest.mark.parametrize(
    ("texts", "shared"),
    [
        (REWORDED, "text"),
        (
            [f"Soldiers have {left} the northern bridge" for left in ("left", "quit", "fled", "lost", "abandoned")],
            "text",
        ),
        (
            [f"Do not go to the vote on Sunday{end}" for end in ("", "!", " #boycott", " please", " https://t.co/a")],
            "text",
        ),
        (
            [
                "السلطات أخفت الأرقام الحقيقية للضحايا",
                "السلطات اخفت ارقام الضحايا الحقيقية",
                "والسلطات أخفت أرقام الضحايا الحقيقية",
                "الأرقام الحقيقية للضحايا أخفتها السلطات",
                "سلطات البلد اخفت الارقام الحقيقية للضحايا",
            ],
            "text",
        ),
        ([f"{start}军队已经放弃北部大桥官员向居民隐瞒真相" for start in ("", "快看", "听说", "天啊", "转")], "text"),
        ([f"กองทัพทิ้งสะพานทางเหนือแล้วและเจ้าหน้าที่กำลังปิดบังความจริง{end}" for end in ("", "ครับ", "ค่ะ", "นะ", "จ้า")], "text"),
        ([f"{text} https://news.example/a?utm_term={len(text)}" for text in UNRELATED], "link"),
        ([f"{text} #resist #bridge #truth" for text in UNRELATED], "hashtags"),
    ],
)
def test_five_accounts_that_post_the_same_are_a_campaign(texts, shared):
    assert found(burst(texts) + burst(["Nothing happens in this town"], 10)) == [([1, 2, 3, 4, 5], [shared])]


@pytest.mark.parametrize(
    "posts",
    [
        burst([CLAIM] * 4),
        burst([CLAIM] * 20, repost=True),
        burst([CLAIM] * 20, author=1),
        burst([CLAIM] * 20, author=None),
        burst([CLAIM] * 20, every_s=151),
        burst(["Good morning everyone!", "Thoughts and prayers", "あけましておめでとうございます"] * 9, every_s=1),
        burst([f"{text} #Paris #PrayForParis" for text in UNRELATED]),
        [],
    ],
    ids=["few", "reposts", "one account", "no authors", "slow", "stock phrases", "trending", "nothing"],
)
def test_what_is_no_campaign(posts):
    assert found(posts) == []


def test_a_chain_of_different_kinds_of_match_is_no_campaign():
    tagged = [f"{text} #resist #bridge #truth" for text in (CLAIM, *UNRELATED[:2])]
    assert found(burst(REWORDED[:3] + tagged)) == []
    assert found(burst(REWORDED + tagged)) == [([1, 2, 3, 4, 5, 6], ["text"])]


def test_the_rule_can_be_changed():
    posts = burst([CLAIM] * 3, every_s=900)
    assert (found(posts, 3, 29), found(posts, 3, 30)) == ([], [([1, 2, 3], ["text"])])


def test_a_campaign_takes_in_stragglers_but_not_all_that_one_account_repeats():
    loud = burst([CLAIM] * 40, 100, "2015-11-13T19:00", every_s=540, author=100)
    [(keys, _)] = found(loud + burst([CLAIM] * 5))
    assert set(keys) - {1, 2, 3, 4, 5} == {112, 113, 114, 115}


def test_campaigns_do_not_depend_on_how_the_stream_is_cut(monkeypatch):
    rng, posts = random.Random(0), []
    Faker.seed(0)
    for number, text in enumerate(Faker().sentence(14, False) for _ in range(40)):
        start = f"2015-11-13T{rng.randrange(3):02}:{rng.randrange(60):02}"
        posts += burst([text] * rng.randrange(2, 20), 100 * number, start, rng.randrange(1, 250))
    whole = found(posts)
    monkeypatch.setattr(finder, "_CHUNK", 3)
    assert found(posts) == whole
    assert 10 < len(whole) < 40


def test_a_long_stream_is_not_held_in_memory(monkeypatch):
    @dataclass(eq=False)
    class Post:
        key: int
        time_ms: int
        author: int = 1
        imprint = imprint(CLAIM)

    monkeypatch.setattr(finder, "_CHUNK", 100)
    alive, most = weakref.WeakSet(), []

    def stream():
        for minute in range(5000):
            alive.add(post := Post(minute, minute * 60_000))
            most.append(len(alive))
            yield post

    assert list(find_campaigns(stream())) == []
    assert max(most) < 400
