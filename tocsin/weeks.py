"""ISO weeks in UTC, named like 2015-W46 so that they sort as text."""

import time
from datetime import date, timedelta
from functools import lru_cache

from tocsin.errors import InputError

HOUR_MS = 3_600_000
DAY_MS = 24 * HOUR_MS
WEEK_HOURS = 168
_EPOCH = date(1970, 1, 1)


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def day_number(day: date) -> int:
    """Counted from 1970."""
    return (day - _EPOCH).days


def date_of(day: int) -> date:
    return _EPOCH + timedelta(day)


def week_of_day(day: date) -> str:
    year, number, _ = day.isocalendar()
    return f"{year:04}-W{number:02}"


@lru_cache(maxsize=1 << 16)
def week_of_hour(hour: int) -> str:
    """`hour` counts from 1970."""
    return week_of_day(date_of(hour // 24))


def monday(week: str) -> date:
    return date.fromisoformat(week)


def hours_of(week: str) -> range:
    """Counted from 1970."""
    first = day_number(monday(week)) * 24
    return range(first, first + WEEK_HOURS)


def parse_week(text: str) -> str:
    """A week from its name or from any day in it."""
    try:
        return week_of_day(date.fromisoformat(text.strip().upper()))
    except ValueError:
        raise InputError(
            f'"{text}" is not a week. Write it like 2015-W46, or give a day in it, like 2015-11-13.'
        ) from None


def weeks_between(first: str, last: str) -> list[str]:
    """Both ends included."""
    return [
        week_of_day(monday(first) + timedelta(days)) for days in range(0, (monday(last) - monday(first)).days + 1, 7)
    ]
