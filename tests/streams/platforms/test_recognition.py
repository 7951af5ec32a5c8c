"""Files are recognised by what they hold."""

import gzip
import json
import tracemalloc
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.streams.platforms.payloads import (
    TIME,
    activity,
    as_v2,
    export,
    exported,
    skeet,
    status,
    tweet_v1,
    tweet_v2,
    update,
)
from tocsin.errors import InputError
from tocsin.streams import platforms
from tocsin.streams.files import open_posts
from tocsin.streams.hashing import Hasher
from tocsin.streams.items import Entry, Removal
from tocsin.streams.rejects import Rejects
from tocsin.tables import ReadOptions

SAMPLES = Path(__file__).parents[3] / "../shared/data/formats"
PAYLOADS = [
    {"data": [tweet_v2(geo={"place_id": "p"}, referenced_tweets=[{"type": "retweeted", "id": "9"}])], "includes": {}},
    tweet_v1(),
    {"statuses": [tweet_v1()]},
    activity(),
    skeet(),
    as_v2(skeet()),
    status(),
    update(),
    export(exported()),
]
SOURCES = ["x"] * 4 + ["bluesky"] * 2 + ["mastodon"] + ["telegram"] * 2


@pytest.mark.parametrize(
    "write",
    [
        lambda payloads: "\n".join(map(json.dumps, payloads)),
        json.dumps,
        lambda payloads: "\ufeff" + json.dumps(payloads, indent=2).replace("\n", "\r\n"),
        lambda payloads: "\n".join(json.dumps(payload, indent=1) for payload in payloads),
        lambda payloads: "\n".join(json.dumps(payload, indent=1, sort_keys=True) for payload in payloads),
    ],
)
def test_every_layout(read, write):
    entries = read(write(PAYLOADS))
    assert [entry.source for entry in entries] == SOURCES
    assert {entry.text for entry in entries} == {"Shelling in Kharkiv"}


@pytest.mark.parametrize(
    "fields",
    [
        {"id": "1", "author_id": "42", "lang": "en"},
        {"id": "1", "id_str": "1", "user": "account"},
        {"did": "did:plc:one", "time_us": 5, "kind": "commit"},
        {"uri": "a", "content": "b", "account": "c"},
        {"update_id": 1, "message": "a"},
        {"verb": "post", "actor": "a", "id": "1"},
        {"data": {"id": "1", "text": "a"}, "meta": {"a": 1}, "errors": ["a"], "messages": [], "limit": {}},
    ],
)
def test_a_plain_table_with_a_platforms_names_stays_plain(read, fields):
    row = {"created_at": TIME, "text": "Shelling"} | fields
    for written in (row, json.dumps([row], indent=1)):
        assert [(entry.source, entry.text) for entry in read(written)] == [("table", "Shelling")]


def test_naming_the_text_field_makes_a_plain_table(read):
    [entry] = read(tweet_v1(english="Translated"), columns={"text": "english", "author": ""})
    assert (entry.source, entry.text) == ("table", "Translated")


def test_times_are_not_read_when_not_needed(read):
    assert read(skeet(createdAt="2999-01-01T00:00:00Z"), timed=False)[0].time_ms == 0


def test_telegrams_invalid_escapes_are_read_wherever_a_block_ends(read):
    text = json.dumps(export(exported(text="X" * 30_000 + "\\x41")), indent=1).replace("X", "a\\x07\\\\")
    assert read(text)[0].text == "a\a\\" * 30_000 + "\\x41"


def test_half_an_emoji_costs_a_document_nothing(read):
    [entry] = read(json.dumps([tweet_v1("\ude00 \U0001f525 \ud83dІ")]))
    assert entry.text == "\ufffd \U0001f525 \ufffdІ"


def test_a_cut_off_document_is_an_error_that_quotes_nothing(read):
    with pytest.raises(InputError, match=r"cut off or is not valid JSON after record 2\.") as caught:
        read(json.dumps(export(exported(1), exported(2), exported(3)), indent=1)[:-20])
    assert "Kharkiv" not in str(caught.value)


@pytest.mark.parametrize("indent", [1, None])
def test_an_export_is_streamed(tmp_path, indent):
    path = tmp_path / "result.json.gz"
    messages = [exported(number, "Shelling " * 3000) for number in range(1500)]
    path.write_bytes(gzip.compress(json.dumps(export(*messages), indent=indent).encode(), 1))
    with closing(Rejects(tmp_path)) as rejects, open_posts(path, ReadOptions(encoding="utf-8"), rejects) as posts:
        tracemalloc.start()
        count = sum(1 for _ in posts)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert count == 1500
    assert peak < 4_000_000  # a tenth of the file


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


@settings(max_examples=600)
@given(st.sampled_from(PAYLOADS), st.data())
def test_a_wrong_value_anywhere_is_at_worst_a_reject(payload, data):
    payload = json.loads(json.dumps(payload))
    holder, key = data.draw(st.sampled_from(list(_places(payload))))
    holder[key] = data.draw(
        st.sampled_from([None, "", "\ud83d", "-100", -1, 10**30, 1.5, True, [], [[]], {}, {"id": []}])
    )
    for item in platforms.parse(payload, platforms.Reading()):
        if isinstance(item, Entry | Removal):
            (item.post if isinstance(item, Entry) else item.deletion)(Hasher("key"))


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="third parties' samples are not in the repository")
def test_real_samples(read):
    posts, rejects = Counter(), Counter()
    for path in SAMPLES.glob("*/*"):
        posts.update(item.source for item in read(path) if isinstance(item, Entry))
        rejects += read.rejects
    assert posts == {"x": 594, "facebook": 382, "mastodon": 40, "bluesky": 17, "telegram": 6}
    assert rejects == {"invalid JSON": 1}
