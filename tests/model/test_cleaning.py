import pytest

from tocsin.model.cleaning import clean, wording


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("RT @news_1: Shelling &amp; fire https://t.co/x", "Shelling & fire"),
        ("قصف على #ريف_حلب", "قصف على ريف حلب"),
        ("at\u200btack\n\nｎｏｗ", "attack now"),
        ("@a.bsky.social @b@example.org seen on RT today", "seen on RT today"),
        ("Bоmb аttасk, b0mb, Kyιv", "Bomb attack, bomb, Kyiv"),
        ("Вибyх у Києвi, в3рыв", "Вибух у Києві, взрыв"),
        ("boooomb killlled, ВЗРЫЫЫЫВ, انفجاااار", "bomb killed, ВЗРЫВ, انفجار"),
        ("вз\u200cрыв у за\u0301мка, قَصْف, b\u0336o\u0336mb", "взрыв у замка, قصف, bomb"),
        ("速報https://t.co/abc空爆で10人が死亡", "速報 空爆で10人が死亡"),
        ("a" + "\u05b0\u0591" * 50_000, "a" + "\u05b0" * 15 + "\u0591" * 15),
        (sound := "Copiii Schifffahrt تتتابع h1n1 OSCEшники police&paramilitary", sound),
        ("&#" + "1" * 5000 + ";", "& " + "1" * 5000 + ";"),
        (sound := "СССР, S400, H1N1, 10000, ИГИЛvsСША, café, й, Αθήνα, می\u200cرود", sound),
    ],
    ids=lambda text: text[:20],
)
def test_cleaning(text, cleaned):
    assert clean(text) == cleaned


def test_copies_share_a_wording():
    assert wording("RT @a: Blast in town! https://t.co/1") == wording("BLAST in #town 🔥 https://t.co/2")
    assert wording("Blast in town: 3 hurt") != wording("Blast in town: 4 hurt")
