import json
import os
import shutil

import pytest

from tests.streams.platforms.payloads import TIME, export, exported, skeet, tweet_v2
from tocsin.errors import InputError
from tocsin.streams.collectors import file as module
from tocsin.streams.collectors.file import FileCollector
from tocsin.tables import ReadOptions

HEADER = "time,text\n"


def row(text):
    return f"{TIME},{text}\n"


def line(text):
    return json.dumps({"time": TIME, "text": text}, ensure_ascii=False) + "\n"


def append(path, *parts):
    with path.open("ab") as file:
        file.writelines(part if isinstance(part, bytes) else part.encode() for part in parts)


@pytest.fixture
def feed(tmp_path):
    return tmp_path / "feed"


@pytest.fixture
def follow(feed, drive, monkeypatch):
    monkeypatch.setattr(module, "_KEEP_ALIVE_S", 0)
    monkeypatch.setattr(module, "_POLL_S", 0.001)
    return lambda cursor=None, **options: drive(FileCollector(feed, ReadOptions(**options)), cursor)


def test_plain_and_platform_lines_and_bad_ones(feed, follow):
    append(feed, "\ufeff", line("plain"), "{cut\n", b'{"text": "\xff"}\n', "\n", json.dumps(skeet("last")), "\r\n")
    run = follow().until("last")
    assert [item.source for item in run.items] == ["table", "bluesky"]
    assert [bad.reason for bad in run.bad] == ["invalid JSON", "undecodable bytes"]


@pytest.mark.parametrize(
    ("written", "text"),
    [(line("Обстріл"), "Обстріл"), (HEADER + row('"Обстріл\r\n""Ізюм"", now"'), 'Обстріл\n"Ізюм", now')],
)
def test_a_record_written_byte_by_byte_comes_once_and_whole(feed, follow, written, text):
    feed.touch()
    run = follow()
    for byte in written.encode():
        assert not run.step().items
        append(feed, bytes([byte]))
    assert (run.until(text).texts, run.bad) == ([text], [])


def test_a_quote_left_open_holds_up_no_row_for_ever(feed, follow):
    append(feed, HEADER, row('"open'), *(row(n) for n in range(300)))
    run = follow().until("299")
    assert (len(run.texts), len(run.bad)) == (300, 1)


def test_a_restart_resumes_under_the_same_header(feed, follow):
    append(feed, "Report\n", HEADER, row("one"))
    cursor = follow().until("one").cursor
    append(feed, row("two"))
    assert follow(cursor).until("two").texts == ["two"]


def rename(feed, to):
    feed.rename(to)


def copy_and_truncate(feed, to):
    shutil.copy(feed, to)
    os.truncate(feed, 0)


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("rotate", [rename, copy_and_truncate])
def test_rotations_lose_nothing(feed, follow, rotate, restart):
    append(feed, HEADER, row("one"))
    run = follow().until("one")
    for age, rest in ((2, row("two") + row("unended").strip()), (1, HEADER + row("three"))):
        append(feed, rest)
        rotate(feed, old := feed.with_name(f"feed.{age}"))
        os.utime(old, (1e9 - age, 1e9 - age))
    append(feed, "text,time\n", f"four,{TIME}\n", f"five,{TIME}\n")
    texts = (follow(run.cursor) if restart else run).until("five").texts
    assert texts == ["one", "two", "unended", "three", "four", "five"][restart:]


def test_the_old_file_is_followed_until_the_writer_moves_on(feed, follow):
    append(feed, line("one"))
    run = follow().until("one")
    old = feed.rename(feed.with_name("elsewhere"))
    feed.touch()
    run.step()
    append(old, line("two"))
    append(feed, line("three"))
    assert run.until("three").texts == ["one", "two", "three"]


def test_a_longer_copy_put_in_its_place_is_not_read_again(feed, follow):
    append(feed, line("one"), line("two")[:9])
    run = follow().until("one")
    append(copy := feed.with_name("copy"), line("one"), line("two"))
    copy.replace(feed)
    assert (run.until("two").texts, run.bad) == (["one", "two"], [])


def test_a_rewritten_file_is_read_from_its_start_with_a_warning(feed, follow, caplog):
    append(feed, line("one"))
    run = follow().until("one")
    feed.write_text(line("two") + line("three"))
    assert run.until("three").texts == ["one", "two", "three"]
    assert "may be missing" in caplog.text


def test_the_cursor_passes_a_page_only_with_its_last_post(feed, follow):
    append(feed, json.dumps({"data": [tweet_v2("a" * 300)] * 2500}), "\n")
    run = follow()
    chunks = [run.step() for _ in range(3)]
    assert [(len(chunk.items), bool(chunk.cursor)) for chunk in chunks] == [(1000, False), (1000, False), (500, True)]


def test_an_overlong_line_holds_up_nothing(feed, follow):
    append(feed, line("a" * 9_000_000), line("last"))
    run = follow().until("last")
    assert (run.texts, run.bad[0].reason) == (["last"], "too long")


def test_a_missing_file_is_awaited_and_is_no_sign_of_life(feed, follow, monkeypatch):
    run = follow()
    monkeypatch.setattr(run.stop, "wait", lambda seconds: append(feed, line("one")))
    assert run.step().items


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (f"time,Wording\n{TIME},a\n", 'no "text" column'),
        (f'{{"time": "{TIME}", "Wording": "a"}}\n', 'no "text" column'),
        (f"{HEADER}03/04/2016,a\n", "--date-order"),
        (json.dumps(export(exported()), indent=1), "tocsin replay"),
    ],
)
def test_a_file_that_needs_an_option_is_refused_before_the_cursor_moves(feed, follow, written, message):
    append(feed, written)
    with pytest.raises(InputError, match=message):
        follow().step()


def test_options_apply(feed, follow):
    append(feed, "time;Wording\n03/04/2016;Обстріл\n".encode("cp1251"))
    [entry] = follow(columns={"text": "Wording"}, encoding="cp1251", date_order="dmy").step().items
    assert (entry.text, entry.time_ms) == ("Обстріл", 1_459_641_600_000)
