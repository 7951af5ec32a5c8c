import csv
import json
from contextlib import closing
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support import write_csv
from tocsin.app.corpus import PlacedPosts
from tocsin.errors import InputError
from tocsin.events.catalogue import EventFile, read_events
from tocsin.events.corpus import check_output, write_corpus
from tocsin.events.labels import LABELS
from tocsin.geo.grid import Grid
from tocsin.settings import load_settings
from tocsin.streams.files import open_posts
from tocsin.streams.rejects import Rejects
from tocsin.tables import ReadOptions
from tocsin.training.labelled import read_labelled


def post(key, text="a quiet day", time="2016-03-09T23:30:00Z", lat="36.2", lon="37.15"):
    return {"id": key, "time": time, "text": text, "author": "witness", "lat": lat, "lon": lon}


@pytest.fixture
def events(tmp_path):
    days = ("2016-01-01", 5, 5), ("2016-03-10", 36.2, 37.15), ("2016-06-30", 5, 5)
    return write_csv(tmp_path / "ged.csv", [dict(zip(("date", "lat", "lon"), day, strict=True)) for day in days])


@pytest.fixture
def corpus(tmp_path, events):
    def made(source, name="corpus.parquet", settings=None, **options):
        with closing(Rejects(tmp_path)) as rejects, open_posts(source, ReadOptions(), rejects) as file:
            placed = PlacedPosts(file, load_settings(data_dir=tmp_path, **settings or {}))
            write_corpus(placed, read_events(EventFile(events)), tmp_path / name, **options)
        if name.endswith(".parquet"):
            return pq.read_table(tmp_path / name).to_pylist()
        with (tmp_path / name).open(newline="", encoding="utf-8") as written:
            return list(csv.DictReader(written))

    return made


def test_the_command_labels_every_placed_post_and_accounts_for_the_rest(cli, tmp_path, events):
    rows = [
        post("007"),
        post("named", "Shelling in Aleppo", "2016-03-12T01:00:00Z", "", ""),
        post("own point", "Shelling in Aleppo", lat="48.86", lon="2.35"),
        post("local time", time="2016-03-09T23:30:00-03:00"),
        post("late", time="2016-06-28T00:00:00Z"),
        post("nowhere", lat="", lon=""),
        post("bad", lat="99"),
    ]
    done = cli("corpus", write_csv(tmp_path / "posts.csv", rows), "--events", events, "-o", tmp_path / "c.parquet")
    table = pq.read_table(tmp_path / "c.parquet")
    assert table.column_names == ["id", "time", "text", "lat", "lon", "cell", "place", "country", "basis", *LABELS]
    assert table.select(["id", "basis", "pre1geo10", "pre3geo70", "post2geo10"]).to_pydict() == {
        "id": ["007", "named", "own point", "local time", "late"],
        "basis": ["gps", "text", "gps", "gps", "gps"],
        "pre1geo10": [1, 0, 0, 0, 0],
        "pre3geo70": [1, 0, 0, 0, None],
        "post2geo10": [0, 1, 0, 0, 0],
    }
    assert "keep to its area with --area" in done.stderr
    assert "Wrote 5 of 7 records" in done.stderr
    assert "unplaced 1, rejected 1" in done.stderr
    assert (tmp_path / "c.parquet").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("name", ["corpus.csv", "corpus.parquet"])
def test_training_reads_it_as_it_is(corpus, tmp_path, name):
    rows = [post("1", 'two\nlines, "quoted"'), post("2", lat="1"), post("3", time="2016-06-30")]
    corpus(write_csv(tmp_path / "posts.csv", rows), name)
    table = read_labelled(tmp_path / name, ["pre7geo10"], ReadOptions())
    assert table.column("pre7geo10") == ["1", "0", None]
    assert table.examples.texts[0] == rows[0]["text"]
    assert table.times_ms()[0] == datetime(2016, 3, 9, 23, 30, tzinfo=UTC).timestamp() * 1000


def test_a_spreadsheet_runs_nothing_and_no_author_is_written(corpus, tmp_path):
    source = write_csv(tmp_path / "posts.csv", [post("=1+1", "@SUM(A1)"), post("-100", "-2+3", lon="-4.5")])
    rows = corpus(source, "corpus.csv")
    assert [(row["id"], row["text"], row["lon"]) for row in rows] == [
        ("'=1+1", "'@SUM(A1)", "37.15"),
        ("-100", "'-2+3", "-4.5"),
    ]
    assert "witness" not in (tmp_path / "corpus.csv").read_text()
    assert corpus(source)[0]["text"] == "@SUM(A1)"


def test_near_events_only_and_labels_only(corpus, tmp_path):
    source = write_csv(tmp_path / "posts.csv", [post("far", lat="1"), post("near"), post("then", time="2016-03-10")])
    [row] = corpus(source, near_only=True, labels_only=True)
    assert (list(row), row["id"]) == (["id", *LABELS], "near")


def test_a_chosen_order_and_an_area_are_followed(corpus, tmp_path):
    rows = [post("1", "Shelling in Aleppo", lat="48.86", lon="2.35"), post("2", lat="48.86", lon="2.35")]
    settings = {"location_order": "text,gps", "area": "SY"}
    [row] = corpus(write_csv(tmp_path / "posts.csv", rows), settings=settings)
    assert (row["id"], row["place"], row["pre1geo10"]) == ("1", "Aleppo", 1)


def test_an_area_names_the_town_and_keeps_the_posts_own_point(corpus, tmp_path):
    [row] = corpus(write_csv(tmp_path / "posts.csv", [post("1", lat="36.2345")]), settings={"area": "SY"})
    assert (row["lat"], row["lon"], row["country"]) == (36.2345, 37.15, "SY")


def test_a_post_that_is_deleted_later_in_the_file_is_left_out(corpus, tmp_path):
    tweet = {"created_at": "Wed Mar 09 10:00:00 +0000 2016", "text": "hello", "user": {"id_str": "5"}}
    tweet["coordinates"] = {"type": "Point", "coordinates": [37.15, 36.2]}
    records = [tweet | {"id_str": "1"}, tweet | {"id_str": "2"}, {"delete": {"status": {"id_str": "1"}}}]
    (tmp_path / "x.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert [row["id"] for row in corpus(tmp_path / "x.jsonl")] == ["2"]


@pytest.mark.parametrize(
    "odd",
    [
        {"id": ["55.0", "NA", " a ", "", "x" * 1200]},
        {"id": [1, 2, None, -4, 5]},
        {"text": [" a\u00a0", "\x1f", None, "x" * 100_001, "NA"]},
        {"lat": ["36,2", "36.2N", " 36.2", "nan", "1e1"]},
        {"lat": [0, 0, 91, None, -90], "lon": [0.0, 1.0, 1.0, 1.0, 180.0]},
        {"time": ["2016-03-09", "2016-03-09 23:59:59.9999", "1970-01-02", "2999-01-01", "2016-03-09T07"]},
        {"time": ["2016-03-09T23:00:00+03", "2016-03-09T23:00:00Z", None, "2016-03-09 23:00:00-0330", None]},
        {"time": ["03/04/2016", "13/04/2016", "soon", "1457566200", "Wed Mar 09 10:00:00 +0000 2016"]},
        {"time": [1457566200, 1457566201, 1457566202, None, 1457566204]},
        {"time": [1457566200123, 1457566200, 20160309, 42438, 0]},
        {"time": pa.array([1457566200123456789] * 5, pa.timestamp("ns", "Asia/Tokyo"))},
        {"time": pa.array([16869] * 5, pa.date32()), "text": pa.array(list("aabbc")).dictionary_encode()},
    ],
)
def test_columns_are_read_as_rows_are(corpus, tmp_path, odd):
    pq.write_table(pa.table({name: [value] * 5 for name, value in post("1").items()} | odd), tmp_path / "in.parquet")
    with closing(Rejects(tmp_path)) as rejects, open_posts(tmp_path / "in.parquet", ReadOptions(), rejects) as file:
        expected = [(e.label(), e.time_ms, e.text, e.clues.lat, e.clues.lon) for e in file.entries() if e.text]
    rows = corpus(tmp_path / "in.parquet")
    got = [(row["id"], round(row["time"].timestamp() * 1000), row["text"], row["lat"], row["lon"]) for row in rows]
    assert got == [row for row in expected if row[3] or row[4]]


def test_many_points_get_the_cells_that_one_does():
    points = [(32.35, 35.55), (90, 180), (-90, -180), *np.random.default_rng(0).uniform(-90, 90, (200, 2)).round(2)]
    assert Grid().cells(*np.array(points).T).tolist() == [Grid().cell(*point) for point in points]


def test_a_failure_replaces_nothing(corpus, tmp_path, events):
    source = write_csv(tmp_path / "posts.csv", [post("1", lat="", lon="")])
    (tmp_path / "corpus.csv").write_text("earlier")
    with pytest.raises(InputError, match="could be placed"):
        corpus(source, "corpus.csv")
    assert (tmp_path / "corpus.csv").read_text() == "earlier"
    for out, message in ((source, "files to read"), (tmp_path / "a.xlsx", "ends in")):
        with pytest.raises(InputError, match=message):
            check_output(out, [source, events])
