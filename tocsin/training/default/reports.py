"""The public and given sets for violence, airstrikes and threats."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from tocsin.training.default.sets import HARMLESS, NO_REPORT, Item, Kind, LabelledSet, rows
from tocsin.training.splits import Side

_GROUND = {"violence": 1, "airstrike": 0}
_AIR = {"violence": 1, "airstrike": 1}
_VIOLENT = {"violence": 1}

# Subtypes left out, such as arrests, abductions and territory changing hands, hold both kinds of text.
_CASE_SUBTYPES = {
    "AIR_STRIKE": _AIR,
    **dict.fromkeys(["ART_MISS_ATTACK", "CHEM_WEAP"], _VIOLENT),
    **dict.fromkeys(["ARMED_CLASH", "ATTACK", "GRENADE", "SUIC_BOMB", "REM_EXPLOS"], _GROUND),
    **dict.fromkeys(["VIOL_DEMONSTR", "MOB_VIOL", "FORCE_AGAINST_PROTEST"], _GROUND),
    **dict.fromkeys(["PEACE_PROTEST", "MAN_MADE_DISASTER", "NATURAL_DISASTER", "DIPLO", "AGREEMENT"], NO_REPORT),
    **dict.fromkeys(["HQ_ESTABLISHED", "CHANGE_TO_GROUP_ACT", "NON_VIOL_TERRIT_TRANSFER"], NO_REPORT),
}
_ATTACKS = ("Boston_bombings", "LA_airport_shootings")
# UCDP also cites bulletins and place lists, whose titles report nothing. Those that give a toll do.
_TOLL = re.compile(r"\b(kill(s|ed|ing)?|dead|casualties|wound(s|ed)|injur\w+)\b", re.IGNORECASE)
# A report of violence with no hint of the air is taken as no airstrike. Without these, shelling passes for one.
_SKY = re.compile(r"air|aerial|plane|jet|copter|drone|missile|strike|raid|barrel|bomb(ard|ing|ed)|coalition", re.I)
_AIRSTRIKE = re.compile(r"air ?(strike|raid)|warplane", re.IGNORECASE)

Periods = dict[tuple[str, str], tuple[str, str]]
"""By source and language, the times at which validation and the test begin."""


def side_at(time: str, period: tuple[str, str]) -> Side:
    return list(Side)[sum(time >= start for start in period)]


def conflict_posts(data: Path) -> tuple[LabelledSet, Periods]:
    """The first 70% of each source and language by time are for training, and the next 10% for validation."""
    signals = ("violence", "airstrike", "threat")
    posts = rows(data / "labelled/conflict_posts.jsonl", "text", "time", "source", "lang", *signals)
    items, periods = [], {}
    ordered = sorted(posts, key=lambda row: (row["source"], row["lang"], row["time"]))
    for key, group in groupby(ordered, lambda row: (row["source"], row["lang"])):
        posts_of = list(group)
        period = periods[key] = posts_of[len(posts_of) * 7 // 10]["time"], posts_of[len(posts_of) * 8 // 10]["time"]
        for row in posts_of:
            labels = {signal: row[signal] for signal in signals}
            items.append(Item(row["text"], labels, side_at(row["time"], period), row["lang"]))
    return LabelledSet("conflict posts", items, 2, len(items), Kind.VIOLENCE), periods


def _report(text: str) -> Item:
    """An English report that is known to be of violence, with its kind inferred where the wording leaves no doubt."""
    return Item(
        text, _AIR if _AIRSTRIKE.search(text) else _VIOLENT if _SKY.search(text) else _GROUND, Side.TRAINING, "en"
    )


def _event_snippets(data: Path) -> Iterator[Item]:
    path = data / "text/case2021_finegrained/test_set_final_release_with_labels.tsv.gz"
    for row in rows(path, "EventSnippet", "SubType"):
        if labels := _CASE_SUBTYPES.get(row["SubType"]):
            text = row["EventSnippet"]
            yield _report(text) if labels == _VIOLENT else Item(text, labels, Side.TRAINING, "en")


def _disasters(data: Path) -> Iterator[Item]:
    for path in sorted((data / "text/crisislex_t26").glob("*.csv.gz")):
        if not any(attack in path.name for attack in _ATTACKS):
            yield from (Item(row["Tweet Text"], HARMLESS, Side.TRAINING, "") for row in rows(path, "Tweet Text"))


def _headlines(data: Path) -> Iterator[Item]:
    headlines = {
        row["source_headline"]: None
        for country in ("syria", "iraq_hdx", "ukraine_windows_saved")
        for row in rows(data / f"events/ged_{country}.csv.gz", "source_headline", "number_of_sources")
        if row["number_of_sources"] in ("1", "1.0")
    }
    return (_report(headline) for headline in headlines if len(headline) < 160 and _TOLL.search(headline))


def report_sets(data: Path) -> list[LabelledSet]:
    return [
        LabelledSet("CASE 2021", list(_event_snippets(data)), 0.3),
        LabelledSet("CrisisLexT26", list(_disasters(data)), 0.03),
        LabelledSet("UCDP headlines", list(_headlines(data)), 0.2),
    ]
