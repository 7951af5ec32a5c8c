import bz2
import gzip
import io
import json
import lzma
import tracemalloc
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import write_csv
from tocsin.errors import InputError
from tocsin.tables import Column, ReadOptions, Row, open_table
from tocsin.tables.lines import MAX_LINE_CHARS

COLUMNS = [Column("time", ("created_at",), required=True), Column("text", ("content",), required=True)]
ROWS = [
    {"time": "2016-01-01", "text": "Обстрел в Донецке, есть раненые"},
    {"time": "2016-01-02", "text": 'В Москве открылась "выставка"\nкартин'},
]
CSV = 'time,text\n2016-01-01,"Обстрел в Донецке, есть раненые"\n2016-01-02,"В Москве открылась ""выставка""\nкартин"\n'
JSONL = "".join(json.dumps(row) + "\n" for row in ROWS)


def parquet():
    buffer = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(ROWS), buffer)
    return buffer.getvalue()


def zipped(data, name="posts"):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return buffer.getvalue()


def zstd(data):
    return pa.compress(data, "zstd", asbytes=True)


@pytest.fixture
def read(tmp_path):
    def rows(data, **options):
        path = tmp_path / "posts"
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        with open_table(path, COLUMNS, ReadOptions(**options)) as table:
            return [row.values if isinstance(row, Row) else (row.line, row.error.reason) for row in table]

    return rows


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress, zstd, zipped])
@pytest.mark.parametrize(
    "data",
    [CSV.encode(), CSV.replace(',"', '\t"').replace(",t", "\tt").encode(), JSONL.encode(), parquet()],
    ids=["csv", "tsv", "jsonl", "parquet"],
)
def test_each_format_is_recognised_by_content(read, data, pack):
    assert read(pack(data)) == ROWS


SAVED = {
    "byte-order mark": CSV.encode("utf-8-sig"),
    "utf-16": CSV.encode("utf-16"),
    "code page": CSV.encode("cp1251"),
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "semicolons": CSV.replace(',"', ';"').replace(",t", ";t"),
    "title": "Export of posts\nText,\n\n" + CSV,
    "headers": CSV.replace("time,text", " Created At , CONTENT"),
    "blank rows": CSV + "\n,\n  \n",
    "spare columns": CSV.replace("text\n", "text,,\n").replace('е"\n', 'е",,\n'),
    "no last newline": CSV.rstrip(),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, how):
    assert read(SAVED[how]) == ROWS


def test_files_joined_end_to_end_lose_their_repeated_header(read):
    assert read(CSV.encode("utf-8-sig") * 2) == ROWS * 2


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r\ufeff")).map(str.strip), min_size=1))
def test_any_text_survives_csv(tmp_path_factory, texts):
    rows = [{"time": "2016-01-01", "text": text} for text in texts]
    path = write_csv(tmp_path_factory.mktemp("csv") / "posts.csv", rows)
    with open_table(path, COLUMNS, ReadOptions(encoding="utf-8")) as table:
        assert [row.values for row in table] == rows


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b'2016-01-03,"never closed', "broken quoting"),
        (b"2016-01-03,one,too many", "wrong number of fields"),
        (b"2016-01-03", "wrong number of fields"),
        (b"2016-01-03,\xff\xfe", "undecodable bytes"),
        (b"2016-01-03," + b"x" * 2 * MAX_LINE_CHARS, "too long"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_row_costs_that_row_alone(read, line, reason):
    header, rest = CSV.encode().split(b"\n", 1)
    assert read(b"\n".join([header, line, rest]), encoding="utf-8") == [(2, reason), *ROWS]


def test_a_bad_json_line_costs_that_line_alone(read):
    bad = ['{"time": "2016', "[1]", "[" * 100_000]
    assert read(JSONL + "\n".join(bad) + "\n" + JSONL) == [*ROWS, *((at, "invalid JSON") for at in (3, 4, 5)), *ROWS]


def test_quotes_in_an_unquoted_tsv_are_text(read):
    texts = ['"Run" he said', '"it opens here', "plain", 'and ends here"']
    rows = read("time\ttext\n" + "".join(f"2016-01-01\t{text}\n" for text in texts))
    assert [row["text"] for row in rows] == texts


def test_the_user_chooses_a_column(read):
    assert read("time,text,Body\n1,a,b\n", columns={"text": "body"}) == [{"time": "1", "text": "b"}]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("time;words\n1;a\n", r'no "text" column \(it has: time, words\). Pass --column text=NAME'),
        ('{"time": 1, "words": "a"}\n', 'no "text" column'),
        ("time,text,text\n1,a,b\n", 'two columns named "text"'),
        ("", "is empty"),
        (gzip.compress(CSV.encode())[:-20], "cut off or damaged"),
        (zstd(CSV.encode())[:-9] + b"x" * 20, "cut off or damaged"),
        (parquet()[:-20], "cut off or damaged"),
        (zipped("<Types/>", "[Content_Types].xml"), "workbook"),
        (bytes(range(256)) * 9, "not a table"),
        (CSV.encode() + b"2016-01-03,\xff\n", "Pass --encoding utf-8"),
    ],
    ids=lambda value: "",
)
def test_an_unusable_file_is_refused_with_its_cause(read, data, message):
    with pytest.raises(InputError, match=message):
        read(data)


def test_memory_does_not_grow_with_the_file(tmp_path):
    def peak(rows):
        path = tmp_path / "posts.csv.gz"
        path.write_bytes(gzip.compress(b"time,text\n" + (b"2016-01-01," + b"word " * 400 + b"\n") * rows, 1))
        tracemalloc.start()
        with open_table(path, COLUMNS) as table:
            assert sum(1 for _ in table) == rows
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    assert peak(20_000) < peak(1_000) + 1_000_000
