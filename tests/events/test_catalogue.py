import zipfile
from datetime import date

import numpy as np
import pytest

from tocsin.errors import InputError
from tocsin.events.catalogue import EventFile, read_events
from tocsin.events.filters import Filter
from tocsin.tables import ReadOptions
from tocsin.weeks import date_of

GED = """\
id,country,where_prec,date_prec,date_start,date_end,latitude,longitude,best,source_headline
1,Côte d'Ivoire,4,2,2016-01-01,2016-01-05,7.5,-5.5,1,vague in every way
2,Côte d'Ivoire,1,1,2016-02-03,2016-02-03,5.3,-4.0,2,kept
3,Côte d'Ivoire,1,1,2016-02-03,2016-02-03,5.3,-4.0,3,another at that place and day
3,Côte d'Ivoire,1,1,2016-02-03,2016-02-03,5.3,-4.0,3,the same again
4,Côte d'Ivoire,1,2,2016-02-04,2016-02-04,5.3,-4.0,1,vague day
5,Côte d'Ivoire,1,1,2016-02-05,2016-02-06,5.3,-4.0,1,two days
6,Mali,1,1,2016-01-20,2016-01-20,16.8,-3.0,,kept
7,Mali,1,1,2016-03-31,2016-03-31,,,1,nowhere
"""
HXL = GED.replace("headline\n", "headline\n,#country+name,,,#date+start,#date+end,#geo+lat,#geo+lon,#affected,\n")
ACLED = """\
event_id_cnty,event_date,time_precision,event_type,sub_event_type,country,latitude,longitude,geo_precision,fatalities,timestamp
A1,31 January 2023,1,Battles,Armed clash,Sudan,15.6,32.5,1,4,1675191961
A2,30 January 2023,1,Protests,Peaceful protest,Sudan,15.6,32.5,1,0,1675191961
A3,29 January 2023,1,Protests,Excessive force against protesters,Sudan,15.6,32.5,1,1,1675191961
A4,28 January 2023,1,Strategic developments,Arrests,Sudan,15.6,32.5,1,0,1675191961
A5,27 January 2023,2,Riots,Mob violence,Sudan,15.6,32.5,1,0,1675191961
A6,26 January 2023,1,Riots,Mob violence,Sudan,15.6,32.5,3,0,1675191961
"""


def as_a_spreadsheet(text):
    for month in (1, 2, 3):
        for day in range(1, 32):
            text = text.replace(f"2016-{month:02}-{day:02}", f"{month}/{day}/2016 12:00:00 AM")
    return text.replace("\n", "\r\n").encode("cp1252")


@pytest.fixture
def read(tmp_path):
    def events(content, **said):
        (tmp_path / "events").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_events(EventFile(tmp_path / "events", **said))

    return events


@pytest.mark.parametrize("content", [GED, HXL, as_a_spreadsheet(GED), GED.replace(",1,1,", ",1.0,1.0,"), GED.upper()])
def test_every_spelling_gives_the_same_events_and_account(read, content):
    events = read(content)
    assert [str(date_of(day)) for day in events.day.tolist()] == ["2016-01-20", "2016-02-03"]
    assert (events.lat.tolist(), events.lon.tolist()) == ([16.8, 5.3], [-3, -4])
    np.testing.assert_equal(events.deaths, [np.nan, 5])
    assert [country.casefold() for country in events.country] == ["mali", "côte d'ivoire"]
    assert events.dates() == "2016-01-01 to 2016-03-31"
    assert events.dropped == {
        "inexact-place": 1,
        "inexact-day": 1,
        "several-days": 1,
        "no-coordinates": 1,
        "repeats": 2,
    }
    assert "kept 2 of 8 events" in events.account()


def test_a_zip_may_hold_a_codebook_too(tmp_path):
    with zipfile.ZipFile(tmp_path / "ged.zip", "w") as archive:
        archive.writestr("codebook.pdf", "%PDF")
        archive.writestr("GEDEvent.csv", GED)
    assert len(read_events(EventFile(tmp_path / "ged.zip"))) == 2


def test_acled_keeps_only_violence(read):
    events = read(ACLED)
    assert events.deaths.tolist() == [1, 4]
    assert events.dropped == {"non-violent": 2, "inexact-place": 1, "inexact-day": 1, "repeats": 0}


def test_filters_can_be_lifted_and_dates_stated(read):
    events = read(GED, keep=list(Filter), dates=(date(2016, 1, 1), date(2016, 12, 31)))
    assert (len(events), len(events.days), events.dropped) == (7, 366, {"no-coordinates": 1})


def test_other_columns_and_date_orders_can_be_named(read):
    content = "when,y,x\n03/04/2016,1,2\n"
    columns = {"date": "when", "lat": "y", "lon": "x"}
    with pytest.raises(InputError, match=r"row 1.*--event-date-order"):
        read(content, options=ReadOptions(columns))
    assert read(content, options=ReadOptions(columns, date_order="dmy")).dates() == "2016-04-03 to 2016-04-03"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("when,lat,lon\n2016-01-01,1,2\n", "--event-column date=NAME"),
        (GED.replace("16.8", "96.8"), "row 7 .*lat must be within"),
        (GED.replace("2016-01-20,2016", "soon,2016"), "row 7 .*unreadable time"),
        (GED.replace("-4.0,2,", "-4.0,two,"), 'row 2 .*deaths is "two"'),
        (GED[:-20], "row 8 .*wrong number of fields"),
        (GED.splitlines()[0], "no events"),
        ("\n".join(GED.splitlines()[:2]), "--keep inexact-place"),
    ],
)
def test_a_bad_file_is_refused_with_its_remedy(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("tolls", [("", "2"), ("2", "")])
def test_an_unknown_toll_does_not_count_as_none_among_repeats(read, tolls):
    events = read("date,lat,lon,best\n" + "".join(f"2016-01-01,1,2,{toll}\n" for toll in tolls))
    np.testing.assert_equal(events.deaths, [np.nan])


@pytest.mark.parametrize(("countries", "start"), [("A", "Its events are in A."), ("ABCDEF", "Its events are in 6 ")])
def test_a_file_of_any_region_says_where_its_events_are(read, countries, start):
    rows = "".join(f"2016-01-01,1,{at},{country}\n" for at, country in enumerate(countries))
    assert read(f"date,lat,lon,country\n{rows}").reach().startswith(start)
