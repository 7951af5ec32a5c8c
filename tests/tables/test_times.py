from datetime import date, datetime

import pytest

from tests.support import ms
from tocsin.errors import InputError, RowError
from tocsin.tables.times import TimeReader


@pytest.mark.parametrize(
    "written",
    [
        "2016-03-22T07:58:00Z",
        "2016-03-22 07:58",
        "2016-03-22T10:58:00.000+03:00",
        "2016-03-22 02:58:00 EST",
        "2016-03-22 10:58 GMT+3",
        "2016/03/22 7:58",
        "Tue Mar 22 07:58:00 +0000 2016",
        "Tue, 22 Mar 2016 08:58:00 +0100",
        "March 22, 2016 7:58 AM",
        "3/22/2016 7:58",
        "22/03/16 07:58",
        "22.03.2016 07:58:00",
        "Tuesday, 22/03/2016 07:58",
        "07:58 22.03.2016",
        "20160322075800",
        "1458633480",
        "1458633480.0",
        1458633480000,
        1458633480000000000,
        "42451.331944444",
        datetime(2016, 3, 22, 7, 58),  # noqa: DTZ001
    ],
)
def test_one_moment_however_it_is_written(written):
    assert TimeReader().milliseconds(written) == ms("2016-03-22T07:58")


@pytest.mark.parametrize("written", ["2016-03-22", "20160322", "22 Mar 2016", date(2016, 3, 22)])
def test_a_day_starts_at_midnight_utc(written):
    assert TimeReader().milliseconds(written) == ms("2016-03-22T00:00")


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        ("", "no time"),
        (None, "no time"),
        ("2999-01-01", "future-dated"),
        *((text, "unreadable time") for text in ("soon", "07:58", "March 2016", "2016", "0", "2016-02-30")),
        *((text, "unreadable time") for text in ("2016-03-22 07:58 IST", "1.45863E+09", "0/5/2016", "31/31/2016")),
    ],
)
def test_what_is_no_whole_time_is_rejected(written, reason):
    with pytest.raises(RowError) as raised:
        TimeReader().milliseconds(written)
    assert raised.value.reason == reason


def test_day_and_month_are_never_guessed():
    with pytest.raises(InputError, match=r"could be 3 April or 4 March. Pass --date-order dmy or mdy"):
        TimeReader().milliseconds("03/04/2016")
    for written in ("Sun 03/04/2016", "00:00 03/04/2016", "2016/04/03"):
        assert TimeReader("dmy").milliseconds(written) == ms("2016-04-03T00:00")
    with pytest.raises(RowError):
        TimeReader().milliseconds("03 04 2016")
    assert TimeReader("mdy").milliseconds("03/04/2016") == ms("2016-03-04T00:00")
    assert TimeReader(survey=lambda: ["01/02/2016", "13/04/2016"]).milliseconds("03/04/2016") == ms("2016-04-03T00:00")
