import pytest

from tests.support import ms
from tocsin.errors import InputError
from tocsin.weeks import HOUR_MS, parse_week, week_of_hour, weeks_between


@pytest.mark.parametrize(
    ("time", "week"),
    [("2016-01-03T23:59:59", "2015-W53"), ("2016-01-04T00:00", "2016-W01"), ("2018-12-31T00:00", "2019-W01")],
)
def test_weeks_follow_the_iso_year(time, week):
    assert week_of_hour(ms(time) // HOUR_MS) == week


def test_a_range_crosses_a_long_year():
    assert weeks_between("2015-W52", "2016-W01") == ["2015-W52", "2015-W53", "2016-W01"]


def test_a_week_is_given_by_name_or_by_a_day():
    assert parse_week("2015-w46") == parse_week("2015-11-13") == "2015-W46"
    with pytest.raises(InputError, match="not a week"):
        parse_week("2016-W53")
