import json

import pytest

from tests.streams.platforms.payloads import BOX, RING, TIME_MS, TWEET_ID, activity, tweet_v1, tweet_v2
from tocsin.records import Clues, PlaceTag
from tocsin.streams.hashing import Hasher
from tocsin.streams.items import Skip

HASHER = Hasher("a key for the tests")
LONG = "Shelling " * 40 + "in Kharkiv"


def test_a_tweet_is_the_same_post_in_every_form(read):
    text, name = "Smoke &amp; fire", "Kharkiv, Ukraine"
    place = {"full_name": name, "country_code": "UA", "place_type": "city"}
    user, point = {"id": "42", "location": "Poltava"}, {"type": "Point", "coordinates": [36.2, 50.0]}
    geo, area = {"place_id": "p", "coordinates": point}, place | {"id": "p", "geo": {"bbox": BOX}}
    forms = [
        {"data": tweet_v2(text, geo=geo), "includes": {"users": [user], "places": [area]}},
        tweet_v2(text, geo=geo | area, author=user),
        tweet_v1(text, user=user, coordinates=point, place=place | {"bounding_box": {"coordinates": RING}}),
        activity(
            text,
            actor={"id": "id:twitter.com:42", "location": {"displayName": "Poltava"}},
            geo={"coordinates": [50.0, 36.2]},
            location={
                "displayName": name,
                "twitter_country_code": "UA",
                "geo": {"type": "Polygon", "coordinates": RING},
            },
        ),
    ]
    posts = [entry.post(HASHER) for entry in read(*forms)]
    assert posts == [posts[0]] * 4
    assert (posts[0].source, posts[0].time_ms, posts[0].text) == ("x", TIME_MS, "Smoke & fire")
    assert posts[0].clues == Clues(50.0, 36.2, PlaceTag(name, "UA", BOX), "Poltava", lang="en")


@pytest.mark.parametrize("word", ["tweet", "post"])
def test_long_posts_and_retweets_are_whole_and_originals_are_not_counted(read, word):
    original = {"id": "9", "text": LONG[:99], f"note_{word}": {"text": LONG}}
    data = [
        tweet_v2(LONG[:99], **{f"note_{word}": {"text": LONG}}),
        tweet_v2("RT @a: Shel…", **{f"referenced_{word}s": [{"type": "retweeted", "id": "9"}]}),
        tweet_v2("Is it true?", **{f"referenced_{word}s": [{"type": "quoted", "id": "9"}]}),
        tweet_v2("RT @a: Gone…", **{f"referenced_{word}s": [{"type": "retweeted", "id": "8"}]}),
    ]
    entries = read({"data": data, "includes": {f"{word}s": [original]}})
    assert [entry.text for entry in entries] == [LONG, f"RT @a: {LONG}", "Is it true?", "RT @a: Gone…"]


def test_older_forms_are_whole_too(read):
    extended, long_object = {"extended_tweet": {"full_text": LONG}}, {"long_object": {"body": LONG}}
    entries = read(
        tweet_v1("Shel…", **extended),
        tweet_v1(None, full_text=LONG),
        activity("Shel…", **long_object),
        tweet_v1("RT @a: Shel…", retweeted_status=tweet_v1("Shel…", **extended)),
        activity("RT @a: Shel…", verb="share", object=activity("Shel…", **long_object)),
    )
    assert [entry.text for entry in entries] == [LONG] * 3 + [f"RT @a: {LONG}"] * 2


def test_profile_geo_gives_a_town_and_never_a_point_or_a_province(read):
    def gnip(name, **address):
        located = {"displayName": name, "address": address, "geo": {"coordinates": [36.2, 50.0]}}
        return activity(gnip={"profileLocations": [located]})

    derived = {"locations": [{"full_name": "Izium, Ukraine", "locality": "Izium"}]}
    entries = read(
        gnip("Izium, Ukraine", locality="Izium", country="Ukraine"),
        gnip("Kharkiv, Ukraine", region="Kharkiv", country="Ukraine"),
        tweet_v1(user={"id": 42, "location": "by the river", "derived": derived}),
    )
    assert [entry.clues.profile for entry in entries] == ["Izium, Ukraine", "Ukraine", "Izium, Ukraine"]
    assert {entry.clues.lat for entry in entries} == {None}


def test_a_country_has_no_box(read):
    place = {"full_name": "Malta", "place_type": "country", "bounding_box": {"coordinates": RING}}
    assert read(tweet_v1(place=place))[0].clues.tag == PlaceTag("Malta")


def test_edits_and_deletions_have_the_key_of_the_first_version(read):
    later = "1764959000000000777"
    first, *others = read(
        tweet_v1(),
        {"data": tweet_v2("Edited", id=later, edit_history_tweet_ids=[TWEET_ID, later])},
        tweet_v1("Edited", id_str=later, edit_history={"initial_tweet_id": TWEET_ID}),
        {"data": {"delete": {"tweet": {"id": TWEET_ID, "author_id": "42"}}}},
        {"delete": {"status": {"id": float(TWEET_ID), "id_str": TWEET_ID}}},
        {"verb": "delete", "object": {"id": f"tag:search.twitter.com,2005:{TWEET_ID}"}},
        {"data": {"user_delete": {"user": {"id": "42"}}}},
        {"user_protect": {"id": 42}},
    )
    post = first.post(HASHER)
    assert [edit.post(HASHER).key for edit in others[:2]] == [post.key] * 2
    assert [gone.deletion(HASHER).key for gone in others[2:]] == [post.key] * 3 + [post.author] * 2


def test_an_edit_keeps_the_time_of_the_first_version(read):
    later = "1764959000000000777"
    edit = tweet_v2("Edited", id=later, edit_history_tweet_ids=[TWEET_ID, later], created_at="2025-01-01T00:00:00Z")
    assert read({"data": edit})[0].time_ms == (int(TWEET_ID) >> 22) + 1_288_834_974_657


def test_notices_are_skipped(read):
    notices = [
        {"limit": {"track": 5}},
        {"errors": [{"title": "operational-disconnect"}]},
        {"meta": {"result_count": 0}},
    ]
    assert read(*notices) == [Skip("service notice")] * 3


def test_a_withholding_notice_is_not_the_text(read):
    assert read(tweet_v1("@a's account has been withheld in India in response to a legal demand."))[0].text == ""


def test_a_missing_time_comes_from_the_id(read):
    [entry] = read({"data": {"id": "1380242611781386245", "text": "Shelling"}})
    assert entry.time_ms // 1000 == 1_617_910_456


def test_a_bad_tweet_costs_its_page_nothing_else(read):
    data = [
        tweet_v2(created_at="2999-01-01T00:00:00Z"),
        tweet_v2(created_at="1970-01-01T00:00:00Z"),
        tweet_v2("a" * 100_001),
        tweet_v2(geo={"coordinates": {"coordinates": [10, 95]}}),
        tweet_v2(id="none"),
        7,
        tweet_v2("Sound \ud83d"),
    ]
    assert [entry.text for entry in read({"data": data})] == ["Sound \ufffd"]
    assert read.rejects == {"future-dated": 1, "unreadable time": 1, "too long": 1, "malformed post": 3}
    kept = json.loads(read.rejects_path.read_text().splitlines()[0])
    assert json.loads(kept["record"])["created_at"].startswith("2999")
