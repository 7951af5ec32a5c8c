"""Times as tables write them. One without a zone is UTC; one that could be read two ways is never guessed."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, timedelta
from email.utils import parsedate_to_datetime
from itertools import chain

from dateutil import parser

from tocsin.errors import InputError, RowError
from tocsin.tables.values import as_optional

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
# Exports write 1970 where they had no time.
_EARLIEST = datetime(1971, 1, 1, tzinfo=UTC)
# A day's grace covers local times written without their zone.
_GRACE = timedelta(days=1)
_MILLISECOND = timedelta(milliseconds=1)

_NUMBER = re.compile(r"(\d{1,19})(?:[.,](\d+))?")
_YEAR_LAST = re.compile(r"(?<![\d/.:-])(\d\d?)([/.-])(\d\d?)\2(\d{4}|\d\d)(?!\d),?\s*")
_YEAR_FIRST = re.compile(r"\d{4}[/. -]\d\d?[/. -]\d")
_TWITTER = re.compile(r"\w{3} \w{3} \d\d \d\d:\d\d:\d\d [+-]\d{4} \d{4}")
_ISO_CLOCK = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")
_OFFSET_PREFIX = re.compile(r"(?:UTC|GMT)(?=[+-])")
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3}
_ZONE_HOURS |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "JST": 9}


def _from_number(whole: str, fraction: str | None) -> datetime:
    if len(whole) == 8 or (len(whole) in (12, 14) and whole.startswith(("19", "20"))):
        return datetime.fromisoformat(f"{whole[:8]}T{whole[8:] or '00'}")
    number = float(f"{whole}.{fraction}") if fraction else int(whole)
    if len(whole) == 5:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    per_second = 1000 ** (max(len(whole) - 9, 0) // 3)
    return _EPOCH + timedelta(milliseconds=round(number * 1000) // per_second)


def _zone(name: str | None, offset_s: int | None) -> int:
    if offset_s is not None or name is None:
        return offset_s or 0
    if name not in _ZONE_HOURS:
        raise RowError("unreadable time", f"the zone {name} is unknown or ambiguous. Write an offset such as +03:00")
    return _ZONE_HOURS[name] * 3600


def _from_text(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    clock, _, zone = text.rpartition(" ")
    if zone in _ZONE_HOURS and _ISO_CLOCK.fullmatch(clock):  # as CrowdTangle writes; dateutil is far slower
        return datetime.fromisoformat(f"{clock}{_ZONE_HOURS[zone]:+03}:00")
    if _TWITTER.fullmatch(text):
        return parsedate_to_datetime(text)
    text = _OFFSET_PREFIX.sub("", text)  # dateutil would read GMT+3 the POSIX way, as three hours behind
    # dateutil fills in and orders a date as it sees fit, so it must give the same answer under opposite advice.
    one, other = (
        parser.parse(text, default=datetime(n, n, n, tzinfo=UTC), dayfirst=dayfirst, tzinfos=_zone)
        for n, dayfirst in ((4, False), (8, not _YEAR_FIRST.search(text)))
    )
    if one != other:
        raise ValueError("not one whole date")
    return one


class TimeReader:
    """Reads one column. `survey` yields that column again from the top, to settle whether day or month comes first."""

    def __init__(self, order: str | None = None, survey: Callable[[], Iterable[object]] = tuple) -> None:
        self._order = order
        self._survey = survey
        self._opened = datetime.now(UTC)

    def milliseconds(self, value: object) -> int:
        """Since 1970, in UTC."""
        if isinstance(value, datetime):
            time = value
        elif text := value.isoformat() if isinstance(value, date) else as_optional(value, "time"):
            try:
                time = self._parse(text)
            except RowError:
                raise
            except (ValueError, ArithmeticError):
                raise RowError("unreadable time", "write it like 2016-03-22T07:58:00Z") from None
        else:
            raise RowError("no time")
        if time.tzinfo is None:
            time = time.replace(tzinfo=UTC)
        if time < _EARLIEST:
            raise RowError("unreadable time", "it is before 1971")
        if time > self._opened and time > datetime.now(UTC) + _GRACE:
            raise RowError("future-dated", f"it is {time:%F}")
        return (time - _EPOCH) // _MILLISECOND

    def span_ms(self) -> tuple[int, int]:
        """Between these two, no time is refused as too early or as future-dated."""
        return (_EARLIEST - _EPOCH) // _MILLISECOND, (self._opened - _EPOCH) // _MILLISECOND

    def _parse(self, text: str) -> datetime:
        if len(text) > 80:
            raise ValueError("too long for a time")
        if _ISO_CLOCK.fullmatch(text):
            return datetime.fromisoformat(text + "Z")
        if number := _NUMBER.fullmatch(text):
            return _from_number(number[1], number[2])
        if match := _YEAR_LAST.search(text):
            day, month, year = int(match[1]), int(match[3]), int(match[4])
            # No convention puts the month first between dots.
            if day != month and (self._order or ("dmy" if match[2] == "." else self._settle(match))) == "mdy":
                day, month = month, day
            if year < 100:
                year += 2000 if year < 70 else 1900
            clock = re.sub(r"^(\d:)", r"0\1", text[match.end() :])
            text = f"{text[: match.start()]}{date(year, month, day)} {clock}".strip()
        return _from_text(text)

    def _settle(self, found: re.Match[str]) -> str:
        for value in chain([found[0]], self._survey()):
            if match := _YEAR_LAST.search(str(value)):
                first, second = int(match[1]), int(match[3])
                if 1 <= min(first, second) <= 12 < max(first, second) <= 31:
                    self._order = "dmy" if first > 12 else "mdy"
                    return self._order
        first, second = int(found[1]), int(found[3])
        one, other = f"{first} {date(2000, second, first):%B}", f"{second} {date(2000, first, second):%B}"
        raise InputError(f'"{found[0].strip(", ")}" could be {one} or {other}. Pass --date-order dmy or mdy.')
