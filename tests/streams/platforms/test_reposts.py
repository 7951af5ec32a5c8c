import pytest

from tests.streams.platforms.payloads import TIME, activity, export, exported, skeet, status, tweet_v1, tweet_v2, update

PAGE = "https://news.example/a"
URLS = {"urls": [{"expanded_url": "https://twitter.com/someone/status/1"}, {"expanded_url": PAGE}, {"url": "x"}]}


def row(**fields):
    return {"time": TIME, "text": "Shelling in Kharkiv"} | fields


def line(**fields):
    return {"data": tweet_v2(**fields)}


@pytest.mark.parametrize(
    ("repost", "own"),
    [
        (
            line(referenced_tweets=[{"type": "retweeted", "id": "1"}]),
            line(referenced_tweets=[{"type": "quoted", "id": "1"}]),
        ),
        (tweet_v1(retweeted_status={"text": "Shelling"}), tweet_v1(quoted_status={"text": "Shelling"})),
        (activity(verb="share"), activity()),
        (status(reblog=status(2)), status()),
        (update(forward_origin={"type": "channel"}), update()),
        (export(exported(forwarded_from=None)), export(exported())),
        (row(text="RT @someone: shelling"), row(text="RT reports shelling")),
        (row(retweet=1), row(retweet=0, retweets=5)),
        (row(is_retweet=True), row(is_retweet="FALSCH")),
        (row(retweet_id="12"), row(retweet_id="NA")),
        (row(retweeted_status={"id": 1}), row(retweeted_status=None)),
    ],
)
def test_a_repost_is_marked(read, repost, own):
    assert [entry.is_repost() for entry in read(repost, own)] == [True, False]


@pytest.mark.parametrize(
    "payload",
    [
        line(entities=URLS),
        tweet_v1(entities=URLS),
        tweet_v1(entities={"urls": []}, extended_tweet={"full_text": "Shelling", "entities": URLS}),
        activity(twitter_entities=URLS),
        skeet(embed={"external": {"uri": PAGE}}),
        skeet(facets=[{"features": [{"tag": "war"}, {"uri": PAGE}]}]),
        row(urls=[PAGE]),
        row(urls=f"[{PAGE}]", url="https://news.example/the-page-commented-on"),
    ],
)
def test_a_link_is_known_by_where_it_leads(read, payload):
    assert [entry.links for entry in read(payload)] == [(PAGE,)]
