import csv
import io
import json

import pytest

from tests.alerts.campaigns.posts import CLAIM, REWORDED, UNRELATED, burst
from tests.streams.platforms.payloads import status, tweet_v1
from tests.support import json_lines, write, write_csv
from tocsin.alerts.campaigns.bursts import DEFAULT_RULE, Rule
from tocsin.alerts.campaigns.stored import in_store
from tocsin.app.campaigns import Places, in_file
from tocsin.errors import InputError
from tocsin.geo.grid import Grid
from tocsin.settings import load_settings
from tocsin.tables import ReadOptions


def rows(texts, prefix, **fields):
    made = {"retweet": 0, "lat": "", "lon": ""} | fields
    return [
        {"id": f"{prefix}{at}", "time": f"2015-11-13T21:0{at}Z", "author": f"account{at}", "text": text} | made
        for at, text in enumerate(texts)
    ]


def in_payloads(folder, payloads, rule=DEFAULT_RULE):
    (path := folder / "posts.jsonl").write_text("\n".join(map(json.dumps, payloads)))
    settings = load_settings(data_dir=folder)
    return in_file(path, ReadOptions(), settings, Places(settings, Grid()), rule)


def test_a_file_in_any_order_with_unplaced_posts_and_no_model(cli, tmp_path):
    planted = rows([f"@account0 {text}" for text in REWORDED], "c")
    planted[2] |= {"lat": 48.86, "lon": 2.35}
    table = planted + planted[:2] + rows(UNRELATED, "u") + rows([CLAIM] * 6, "r", retweet=1)
    path = write_csv(tmp_path / "posts.csv", table[::-1])
    out = cli("campaigns", path, "--format", "jsonl", env={"TOCSIN_MODEL": str(tmp_path / "absent")}).stdout
    [campaign] = json_lines(out)
    assert len(set(campaign.pop("pseudonyms"))) == 5
    assert campaign == {
        "start": "2015-11-13T21:00:00Z",
        "end": "2015-11-13T21:04:00Z",
        "accounts": 5,
        "posts": 5,
        "shared": ["text"],
        "places": ["Paris, FR"],
        "sample": f"@… {CLAIM}",
        "cells": [Grid().cell(48.86, 2.35)],
        "post_ids": ["c0", "c1", "c2", "c3", "c4"],
    }


def test_a_file_with_no_authors_is_refused(cli, tmp_path):
    path = write_csv(tmp_path / "posts.csv", [{"time": "2015-11-13", "text": CLAIM, "who": "a"}])
    assert "--column author=NAME" in cli("campaigns", path, status=2).stderr


@pytest.mark.parametrize(
    ("times", "remedy"),
    [(["2015-11-13"], 1440), (["2015-11-13", "2015-11-14"], 1440), (["2015-11-13T09:00", "2015-11-13T11:00"], 60)],
)
def test_a_file_without_minutes_is_refused(tmp_path, times, remedy):
    table = rows(REWORDED, "a", time=times[0]) + rows(UNRELATED, "b", time=times[-1])
    with pytest.raises(InputError, match=f"--window {remedy} "):
        in_payloads(tmp_path, table)
    assert [campaign.posts for campaign in in_payloads(tmp_path, table, Rule(5, remedy))] == [5]


def test_dated_rows_among_timed_ones_are_no_campaign(tmp_path):
    found = in_payloads(tmp_path, rows(REWORDED, "dated", time="2015-11-13") + rows(REWORDED, "timed"))
    assert [campaign.post_ids[0] for campaign in found] == ["timed0"]


def test_the_store_as_csv(cli, writer):
    write(writer, burst(REWORDED, evidence="=1+1"))
    [row] = csv.DictReader(io.StringIO(cli("campaigns", "--format", "csv").stdout))
    assert (row["accounts"], row["shared"], row["places"], row["sample"]) == ("5", "text", "Paris, FR", "'=1+1")


def test_a_store_with_no_authors_says_so(store, writer, caplog):
    write(writer, burst(REWORDED, author=None))
    assert in_store(store, Rule()) == []
    assert "No placed post has an author" in caplog.text


def test_a_deleted_post_is_no_sample(tmp_path):
    tweets = [tweet_v1(text, id_str=str(n), user={"id": n}) for n, text in enumerate([CLAIM, *REWORDED], 1)]
    deletions = [{"delete": {"status": {"id": n}}} for n in range(1, 6)]
    assert [campaign.sample for campaign in in_payloads(tmp_path, tweets + deletions)] == [REWORDED[-1]]


def test_a_platforms_ids_name_no_account(tmp_path):
    statuses = [
        status(content=CLAIM, uri=f"https://a.example/users/anna{n}/statuses/{n}", account={"acct": f"anna{n}"})
        for n in range(5)
    ]
    [campaign] = in_payloads(tmp_path, statuses)
    assert sorted(campaign.post_ids) == [f"https://a.example/users/…/statuses/{n}" for n in range(5)]
