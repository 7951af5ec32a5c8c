import zlib

import pytest

from tests.support import imprint
from tocsin.agents.imprints import Imprinter
from tocsin.records import Clues, Post
from tocsin.streams.hashing import Hasher

HEADLINE = "Shelling kills five people at the Kharkiv market"


def test_an_imprint_is_what_earlier_versions_stored():
    """If this fails, stored posts no longer match new ones: undo the change, or raise the store's format."""
    made = imprint(f"{HEADLINE} Обстрел рынка 市场遭到炮击 ตลาดถูกยิง https://news.example/a #one #two #three")
    assert (len(made.sketch), zlib.crc32(made.sketch)) == (193, 3874870072)
    assert (made.links, made.hashtags) == ((-8998524242870675588,), (1088113400334854501,))


def test_another_key_gives_an_unrelated_imprint():
    text = f"{HEADLINE} https://news.example/a #one #two #three"
    ours, [theirs] = imprint(text), Imprinter(Hasher("other"))([Post(0, "table", 0, None, text, Clues())])
    assert sum(a == b for a, b in zip(ours.sketch, theirs.sketch, strict=True)) < 5
    assert not {*ours.links, *ours.hashtags} & {*theirs.links, *theirs.hashtags}


def test_an_entity_needs_its_semicolon():
    assert imprint("police&paramilitary units").sketch == imprint("police &amp; paramilitary units").sketch


@pytest.mark.parametrize(
    "form",
    [
        "BREAKING: {}",
        "[video] {}!!! 🔥",
        "RT @someone: {}",
        "#war #news {} #Ukraine",
        "@a @b {} https://t.co/abc",
        "{} 0042 x7k2",
    ],
)
def test_what_surrounds_a_text_leaves_its_sketch_alone(form):
    assert imprint(form.format(HEADLINE)).sketch == imprint(HEADLINE.upper()).sketch


def test_hashtags_count_where_they_are_the_text():
    assert imprint(HEADLINE.replace("Kharkiv", "#Kharkiv")).sketch == imprint(HEADLINE).sketch
    assert imprint("Blast #Kharkiv").sketch != imprint("Blast #Odesa").sketch
    assert imprint("🔥 https://t.co/abc @someone 12").sketch == b""


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("https://www.News.example/a/?utm_source=x&id=1#top", "(http://news.example/a?id=1&fbclid=y).", True),
        ("https://news.example/a", "看https://news.example/a。好", True),
        ("https://news.example/a?id=1", "https://news.example/a?id=2", False),
        ("https://t.co/Abc", "https://t.co/abc", False),
        ("https://news.example/", "https://news.example/", False),
        ("https://t.co/a…", "https://t.co/a…", False),
    ],
)
def test_links_match_if_they_name_one_page(one, other, same):
    assert bool(set(imprint(one).links) & set(imprint(other).links)) == same


@pytest.mark.parametrize(
    ("other", "same"),
    [("#A and #b #c", True), ("#x #a #b #c", True), ("#a #b #c #x", True), ("#c #b #a", False), ("#a #b #a", False)],
)
def test_hashtags_match_as_a_sequence(other, same):
    assert bool(set(imprint("#a #b #c").hashtags) & set(imprint(other).hashtags)) == same
