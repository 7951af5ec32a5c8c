import csv
import io

import pytest
from typer.testing import CliRunner

from tests.alerts.feeds import DAY, MODEL, OTHER_TOWN, Feed
from tests.support import json_lines, write
from tocsin.cli import app
from tocsin.errors import InputError
from tocsin.records import Deletion, ModelInfo

NOW = 3 * DAY
COPIED = "=SUM(1) \x1b[2J Shelling has hit the market beside the old citadel again, says @witness"
FIELDS = ["id", "raised_at", "lat", "lon", "place", "signal", "severity", "observed", "expected"]


@pytest.fixture
def alerts(store, tmp_path):
    def call(*args):
        command = ["alerts", *args, "--data-dir", str(tmp_path / "data")]
        return CliRunner().invoke(app, command, catch_exceptions=False)

    return call


@pytest.fixture
def feed(store):
    feed = Feed(store).chatter(0, NOW + 2).post(NOW, 3, minute=0, text=COPIED).post(NOW, 4, author=None)
    return feed.post(NOW + 1, 9, OTHER_TOWN, ("threat",)).flush()


def test_a_preview_stores_nothing_and_a_scan_is_listed_in_every_format(feed, alerts):
    preview = alerts("scan", "--preview", "--budget", "5", "--format", "jsonl")
    assert "Reports (violence, airstrike): 1, or 1.00 a week on a budget of 5" in preview.stderr
    assert alerts("list", "--format", "jsonl").stdout == ""
    assert alerts("scan").stdout == alerts("list").stdout
    report, warning = json_lines(alerts("list", "--format", "jsonl").stdout)
    assert [report, warning] == json_lines(preview.stdout)
    assert [report[name] for name in FIELDS[1:-1]] == [
        "2024-01-04T01:00:00Z",
        36.225,
        37.175,
        "Aleppo",
        "violence",
        "low",
        5,
    ]
    header, row = csv.reader(io.StringIO(alerts("list", "--format", "csv", "--country", "ua").stdout))
    assert header[:9] == FIELDS
    assert row[4:6] == ["Kharkiv", "threat"]
    assert "no report of violence" in alerts("show", warning["id"]).stdout
    assert "No alert matches" in alerts("list", "--from", "2024-W02").stderr


def test_evidence_is_grouped_and_verdicts_are_logged_and_exported_until_deleted(feed, store, alerts):
    alert = json_lines(alerts("scan", "--format", "jsonl").stdout)[0]["id"]
    page = alerts("show", alert).stdout
    assert "7 by text" in page
    assert not any(hidden in page for hidden in ("\x1b", "witness", "1000"))
    copied, other, *rest = json_lines(alerts("show", alert, "--format", "jsonl").stdout)[0]["evidence"]
    assert [post["copies"] for post in (copied, other, *rest)] == [3, 1, 1, 1, 1]

    alerts("confirm", alert, "--by", "ana", "--note", "=called them")
    with pytest.raises(InputError, match="already confirmed"):
        alerts("dismiss", alert)
    alerts("label", copied["post"], "violence=0", "hate=0")
    alerts("label", copied["post"], "violence=1")
    alerts("label", other["post"], "airstrike=1")
    log = list(csv.reader(io.StringIO(alerts("verdicts", "--format", "csv").stdout)))
    assert log[1][1:] == ["ana", alert, "confirmed", "'=called them"]
    assert [row[3] for row in log[2:]] == ["violence=0 hate=0", "violence=1", "airstrike=1"]

    write(store.writer("key"), model=MODEL, deletions=[Deletion(int(other["post"][1:], 16))])
    exported = alerts("labels")
    assert list(csv.reader(io.StringIO(exported.stdout))) == [
        ["time", "text", "violence", "airstrike", "threat", "hate"],
        ["2024-01-04T00:00:00Z", f"'{COPIED}", "1", "", "", "0"],
    ]
    assert "Left out 1" in exported.stderr
    assert other["text"] not in alerts("show", alert).stdout

    for command, remedy in [
        (("show", "R1"), "alerts list"),
        (("retract", "\udcff"), "alerts list"),
        (("confirm", alert, "--note", "x" * 1001), "Shorten"),
        (("label", other["post"], "violence=1"), "no text"),
        (("label", copied["post"], "riot=1"), "Choose from violence"),
        (("label", copied["post"], "violence"), "violence=1"),
        (("scan", "--budget", "nan"), "--report-budget is not valid"),
    ]:
        with pytest.raises(InputError, match=remedy):
            alerts(*command)


def test_a_store_with_nothing_to_watch_says_so(store, alerts):
    assert "tocsin replay" in alerts("scan").stderr
    Feed(store, ModelInfo("own", "3" * 16, {"riot": 0.5})).chatter(0, 2).flush()
    with pytest.raises(InputError, match="TOCSIN_REPORT_SIGNALS"):
        alerts("scan")
