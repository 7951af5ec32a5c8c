import pytest

from tocsin.model.cleaning import clean, wording


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("RT @news_1: Shelling &amp; fire https://t.co/x", "Shelling & fire"),
        ("قصف على #ريف_حلب", "قصف على ريف حلب"),
        ("at\u200btack\n\nｎｏｗ", "attack now"),
        ("@a.bsky.social @b@example.org seen on RT today", "seen on RT today"),
    ],
)
def test_cleaning(text, cleaned):
    assert clean(text) == cleaned


def test_copies_share_a_wording():
    assert wording("RT @a: Blast in town! https://t.co/1") == wording("BLAST in #town 🔥 https://t.co/2")
    assert wording("Blast in town: 3 hurt") != wording("Blast in town: 4 hurt")
