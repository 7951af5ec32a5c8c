"""Bluesky, Mastodon, Telegram and Facebook."""

import pytest

from tests.streams.platforms.payloads import TIME_MS, as_v2, export, exported, skeet, status, update
from tocsin.errors import InputError
from tocsin.streams.hashing import Hasher
from tocsin.streams.items import Skip

HASHER = Hasher("a key for the tests")


@pytest.mark.parametrize("form", [dict, as_v2])
def test_bluesky_posts_edits_and_deletions(read, form):
    def account(**state):
        return {"did": "did:plc:one", "time_us": skeet()["time_us"], "kind": "account", "account": state}

    like = skeet()
    like["commit"]["collection"] = "app.bsky.feed.like"
    events = [skeet(langs=["uk-UA"]), skeet("Edited", operation="update"), skeet(did="did:plc:two")]
    events += [skeet(operation="delete"), account(active=False, status="deleted"), account(active=True), like]
    entry, edit, other, deleted, closed, *skips = read(*map(form, events))
    post = entry.post(HASHER)
    assert (post.source, post.time_ms, post.text, post.clues.lang) == ("bluesky", TIME_MS, "Shelling in Kharkiv", "uk")
    assert post.key == read(skeet())[0].post(HASHER).key == edit.post(HASHER).key != other.post(HASHER).key
    assert (deleted.deletion(HASHER).key, closed.deletion(HASHER).key) == (post.key, post.author)
    assert skips == [Skip("not a post")] * 2


def test_bluesky_captions_tags_and_cards(read):
    card = {"external": {"title": "Shelling in Izium"}}
    entries = read(
        skeet("Now #Kharkiv", tags=["kharkiv", "war"], embed={"media": {"images": [{"alt": "Smoke"}, {"alt": ""}]}}),
        skeet("", embed=card),
        skeet("Old news", embed=card),
        skeet(createdAt="03/04/2016"),
    )
    assert [entry.text for entry in entries] == ["Now #Kharkiv\nSmoke\n#war", "Shelling in Izium", "Old news"]
    assert read.rejects == {"unreadable time": 1}


def test_mastodon_text(read):
    content = '<p>Fire &amp; smoke<br />in <a href="/tags/izium">#<span>Izium</span></a></p><p>Stay in</p>'
    extras = {"media_attachments": [{"description": "A roof"}], "tags": [{"name": "izium"}, {"name": "war"}]}
    original = status(1, content, spoiler_text="Violence", **extras)
    entry, boost, private = read(original, status(2, "", reblog=original), status(3, visibility="direct"))
    assert entry.text == boost.text == "Violence\nFire & smoke\nin #Izium\nStay in\nA roof\n#war"
    assert entry.id != boost.id
    assert private == Skip("not public")


def test_a_status_is_the_same_post_on_every_server(read):
    at_home = status(id="900", account={"id": "1", "acct": "account", "url": "https://a.example/@account"})
    one, other = read(status(), at_home)
    assert one.post(HASHER) == other.post(HASHER)


def test_a_telegram_message_is_the_same_post_exported_live_and_edited(read):
    pieces = ["Shelling in ", {"type": "bold", "text": "Kharkiv"}]
    entries = read(
        export(exported(text=pieces)),
        update(),
        update(text=None, caption="Shelling in Kharkiv"),
        {"ok": True, "result": [update(kind="edited_channel_post", edit_date=TIME_MS // 1000 + 900)]},
    )
    posts = [entry.post(HASHER) for entry in entries]
    assert posts == [posts[0]] * 4
    assert (posts[0].time_ms, posts[0].text) == (TIME_MS, "Shelling in Kharkiv")


def test_a_public_group_has_its_members_as_authors(read):
    group = {"id": -1001234567890, "type": "supergroup", "username": "city_chat"}
    saved, live = read(
        export(exported(from_id="user5"), kind="public_supergroup"),
        update(kind="message", chat=group, **{"from": {"id": 5}}),
    )
    assert saved.post(HASHER) == live.post(HASHER)
    assert live.author == "user5"


def test_private_chats_and_service_messages_are_skipped(read):
    items = read(
        export(exported(), kind="personal_chat"),
        update(kind="message", chat={"id": 5, "type": "private", "username": "account"}),
        export(exported(type="service")),
        update(kind="my_chat_member"),
    )
    assert [item.reason for item in items] == ["not public", "not public", "service message", "not a post"]


def test_a_whole_account_is_refused(read):
    with pytest.raises(InputError, match="Export one channel"):
        read({"about": "Here is the data", "chats": {"list": [export(exported())]}})


@pytest.mark.parametrize("channel", ["-1001234567890", "1234567890", "city NEWS"])
def test_a_channel_has_its_home_exported_and_live(read, monkeypatch, channel):
    monkeypatch.setenv("TOCSIN_TELEGRAM_HOMES", f'{{"{channel}": "Izium", "@other": "Sumy"}}')
    elsewhere = update(chat={"id": -1009876543210, "type": "channel", "username": "Other"})
    entries = read(export(exported()), update(), elsewhere)
    assert [entry.clues.home for entry in entries] == ["Izium", "Izium", "Sumy"]


def test_bad_homes_name_the_setting(read, monkeypatch):
    monkeypatch.setenv("TOCSIN_TELEGRAM_HOMES", "news=Izium")
    with pytest.raises(InputError, match="TOCSIN_TELEGRAM_HOMES"):
        read(update())


def test_facebook(read):
    first, second, other = read(
        "Page Name,Facebook Id,Post Created,Post Created Date,URL,Message,Image Text",
        "News,1.00064E+14,2024-03-05 05:20:30 EST,2024-03-05,https://www.facebook.com/64/posts/77,See a.b:=:c.d,Ad",
        "News,1.00064E+14,2024-03-05 05:20:30 EST,2024-03-05,https://www.facebook.com/groups/9/permalink/8/,,Fire",
        "News,1.00064E+14,2024-03-05 05:20:30 EST,2024-03-05,https://news.example/1,Smoke,",
    )
    assert (first.source, first.id, first.author, first.time_ms) == ("facebook", "77", "64", TIME_MS)
    assert (first.text, second.text, second.id, second.author) == ("See a.b c.d", "Fire", "8", "9")
    assert other.source == "table"


def test_a_facebook_export_says_which_column_it_lacks(read):
    with pytest.raises(InputError, match='no "text" column'):
        read("Page Name,Post Created,URL", "News,2024-03-05 05:20:30 EST,https://www.facebook.com/64/posts/77")
