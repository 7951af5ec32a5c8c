import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tocsin.tables import BadRow, Column, ReadOptions, Row, delimited_blocks, open_table
from tocsin.tables.blocks import Block

COLUMNS = [Column("a"), Column("b")]
SOUND = ["1,2", "é,", '"x,y",3', '"two\r\nlines",4', '"say ""no""",5', 'five",6', " pad , 7"]
ODD = ["", ",", "a,b", "\ufeffa,b", "1", "1,2,3", "1,2,", '"a"b,8', ' "a,b",9', "\udcff,1", '1,"open', '2,shut"']


def seen(row):
    return row.number, row.error.reason if isinstance(row, BadRow) else {k: v.strip() for k, v in row.values.items()}


def unpacked(parts):
    return [row for part in parts for row in (part.rows() if isinstance(part, Block) else [part])]


def both_ways(path, lines, stretch_chars, monkeypatch, delimiter=","):
    monkeypatch.setattr(delimited_blocks, "STRETCH_CHARS", stretch_chars)
    path.write_bytes("\n".join(["a,b", *lines]).replace(",", delimiter).encode(errors="surrogateescape"))
    with open_table(path, COLUMNS, ReadOptions(encoding="utf-8")) as table:
        rows = list(table)
    with open_table(path, COLUMNS, ReadOptions(encoding="utf-8")) as table:
        return rows, list(table.in_blocks())


@settings(max_examples=150)
@given(st.lists(st.sampled_from(SOUND * 8 + ODD), max_size=40), st.integers(1, 60), st.sampled_from(",\t"))
def test_blocks_hold_the_rows_that_the_row_reader_finds(tmp_path_factory, lines, stretch_chars, delimiter):
    with pytest.MonkeyPatch.context() as monkeypatch:
        path = tmp_path_factory.getbasetemp() / "blocks.csv"
        rows, parts = both_ways(path, SOUND * 5 + lines, stretch_chars, monkeypatch, delimiter)
    assert list(map(seen, unpacked(parts))) == list(map(seen, rows))
    assert {(part.number, part.line) for part in parts if not isinstance(part, Block)} <= {
        (row.number, row.line) for row in rows
    }


def test_an_open_quote_costs_one_row_and_the_rest_stay_in_columns(tmp_path, monkeypatch):
    rows, parts = both_ways(tmp_path / "t.csv", ["1,2"] * 99 + ['"open,1'] + SOUND * 999, 100, monkeypatch)
    assert [part.number for part in parts if isinstance(part, BadRow)] == [100]
    assert sum(len(part) if isinstance(part, Block) else 1 for part in parts) == len(rows)
    assert sum(isinstance(part, Row) for part in parts) < len(rows) / 4


@pytest.mark.parametrize(
    ("lines", "stretch_chars", "delimiter", "last"),
    [
        (['1,"open', '2,shut"'], 1000, "\t", {"a": "2", "b": 'shut"'}),
        (['1,"open', '"two\nlines",2'], 1, ",", {"a": "two\nlines", "b": "2"}),
    ],
)
def test_a_stray_quote_does_not_reach_the_next_row(tmp_path, monkeypatch, lines, stretch_chars, delimiter, last):
    rows, parts = both_ways(tmp_path / "t.csv", ["1,2"] * 30 + lines + [""], stretch_chars, monkeypatch, delimiter)
    assert seen(rows[-1]) == (32, last)
    assert list(map(seen, unpacked(parts))) == list(map(seen, rows))
