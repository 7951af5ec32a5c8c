import json
from contextlib import closing
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support import json_lines, ms
from tocsin.errors import InputError
from tocsin.streams.files import open_posts
from tocsin.streams.hashing import Hasher, stored_key
from tocsin.streams.rejects import Rejects
from tocsin.tables import ReadOptions

HASHER = Hasher("a key for the tests")


@pytest.fixture
def rejects(tmp_path):
    with closing(Rejects(tmp_path)) as kept:
        yield kept


@pytest.fixture
def read(tmp_path, rejects):
    def entries(text=None):
        path = tmp_path / "posts"
        if text is not None:
            path.write_text(text, encoding="utf-8")
        with open_posts(path, ReadOptions(), rejects) as posts:
            return list(posts)

    return entries


def test_a_row_is_the_same_post_in_every_format(read, tmp_path):
    time = datetime(2016, 3, 22, 7, 58, tzinfo=UTC)
    row = {"id": 712183470923886592, "created_at": time, "author_id": 7, "content": "a\r\nb", "latitude": 1.5, "lng": 2}
    pq.write_table(pa.Table.from_pylist([row]), tmp_path / "posts")
    copies = read() + read(json.dumps(row, default=str))
    copies += read('id;time;author;text;lat;lon\n712183470923886592;1458633480;7;"a\nb";1,5;2\n')
    assert len({entry.post(HASHER).key for entry in copies}) == 1
    assert {(entry.label(), entry.clues.lat, entry.clues.lon) for entry in copies} == {("712183470923886592", 1.5, 2)}


def test_any_of_id_time_author_and_text_makes_another_post(read):
    rows = ["1,2016-01-01,a,x", "2,2016-01-01,a,x", "1,2016-01-02,a,x", "1,2016-01-01,b,x", "1,2016-01-01,a,y"]
    assert len({entry.post(HASHER).key for entry in read("\n".join(["id,time,author,text", *rows]))}) == 5


def test_anonymous_reports_from_two_places_are_two_posts(read):
    entries = read("date,text,lat,lon\n" + "2016-01-01,Blast,36.2,37.1\n" * 2 + "2016-01-01,Blast,33.5,36.3\n")
    assert len({entry.post(HASHER).key for entry in entries}) == 2


def test_the_fullest_text_is_taken(read):
    rows = ['{"text": "cut…", "full_text": "whole", "id": "55.0"', '{"text": null, "content": "whole", "id": 55']
    entries = read("".join(f'{row}, "time": "2016-01-01"}}\n' for row in rows))
    assert [(entry.id, entry.text) for entry in entries] == [("55", "whole")] * 2


def test_an_impossible_parquet_time_costs_its_row_alone(read, rejects, tmp_path):
    times = pa.array([2**62, 1458633480 * 10**6], pa.timestamp("us", "Asia/Damascus"))
    pq.write_table(pa.table({"time": times, "text": ["a", "b"]}), tmp_path / "posts")
    assert [entry.time_ms for entry in read()] == [ms("2016-03-22T07:58")]
    assert rejects.reasons == {"unreadable time": 1}


def test_authors_are_pseudonyms_under_a_key(read):
    one, same, nobody = read("time,author,text\n2016-01-01,@Account_A,x\n2016-01-01,account_a,y\n2016-01-01,NULL,z\n")
    assert one.post(HASHER).author == same.post(HASHER).author != one.post(Hasher("another key")).author
    assert nobody.post(HASHER).author is None


def test_no_repr_shows_a_post(read):
    (entry,) = read("time,author,text,lat,lon\n2016-01-01,witness,secret,33.5138,36.2765\n")
    shown = repr([entry, entry.clues, entry.post(HASHER)])
    assert not any(part in shown for part in ("witness", "secret", "33.5138"))


def test_day_and_time_of_day_may_be_two_columns(read):
    assert read("date,time,text\n2016-03-22,07:58,x\n")[0].time_ms == ms("2016-03-22T07:58")


def test_a_later_row_settles_the_date_order(read):
    assert read("time,text\n03/04/2016,x\n03/13/2016,y\n")[0].time_ms == ms("2016-03-04T00:00")


def test_bad_rows_are_kept_privately_with_their_reasons(read, rejects):
    rows = ["soon,a,,", "2016-01-01,b,95,10", "2016-01-01,c,10,", f"2016-01-01,{'d' * 100_001},,", "2016-01-01,e,,"]
    assert [entry.label() for entry in read("\n".join(["time,text,lat,lon", *rows]) + "\n")] == ["5"]
    kept = json_lines(rejects.path.read_text())
    assert [line["reason"] for line in kept] == ["unreadable time", "bad coordinates", "bad coordinates", "too long"]
    assert [line["record"] for line in kept] == [f"{row}\n" for row in rows[:4]]
    assert rejects.path.stat().st_mode & 0o077 == 0


def test_coordinates_as_people_type_them_and_an_endless_profile(read):
    (entry,) = read(f"time,text,lat,lon,location\n2016-01-01,x,３３．５° S,\u221270.6,{'p' * 5000}\n")
    assert (entry.clues.lat, entry.clues.lon, len(entry.clues.profile)) == (-33.5, -70.6, 1000)


def test_json_as_python_writes_it(read):
    (entry,) = read('{"time": "2016-01-01", "text": "cut \\ud83d", "lat": NaN, "lon": NaN, "id": 5.0}\n')
    assert (entry.text, entry.clues.lat, entry.id) == ("cut \ufffd", None, "5")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,author,text\n2016-01-01,1.23457E+17,x\n", r"row 1 \(line 2\): the author .* was rounded"),
        ("time,text\n03/04/2016,x\n", "row 1 .* --date-order"),
        ("time,text\nsoon,x\n", "No row of .* could be used"),
    ],
)
def test_what_would_be_misread_stops_the_file(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_data_folder_keeps_one_private_key(tmp_path):
    assert stored_key(tmp_path / "a") == stored_key(tmp_path / "a") != stored_key(tmp_path / "b")
    assert (tmp_path / "a/hash.key").stat().st_mode & 0o077 == 0
