"""The labelled sets behind the default model, each mapped to the heads that it can speak for."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from tocsin.model.cleaning import clean
from tocsin.tables import Column, Row, open_table

SIGNALS = ("violence", "airstrike")

Labels = tuple[int | None, ...]
"""One per signal; None where the set does not say."""
_CALM: Labels = (0, 0)
_GROUND: Labels = (1, 0)
_AIR: Labels = (1, 1)
_VIOLENT: Labels = (1, None)

# Subtypes left out, such as arrests, abductions and territory changing hands, hold both kinds of text.
_CASE_SUBTYPES: dict[str, Labels] = {
    "AIR_STRIKE": _AIR,
    **dict.fromkeys(["ART_MISS_ATTACK", "CHEM_WEAP"], _VIOLENT),
    **dict.fromkeys(["ARMED_CLASH", "ATTACK", "GRENADE", "SUIC_BOMB", "REM_EXPLOS"], _GROUND),
    **dict.fromkeys(["VIOL_DEMONSTR", "MOB_VIOL", "FORCE_AGAINST_PROTEST"], _GROUND),
    **dict.fromkeys(["PEACE_PROTEST", "MAN_MADE_DISASTER", "NATURAL_DISASTER", "DIPLO", "AGREEMENT"], _CALM),
    **dict.fromkeys(["HQ_ESTABLISHED", "CHANGE_TO_GROUP_ACT", "NON_VIOL_TERRIT_TRANSFER"], _CALM),
}
_ATTACKS = ("Boston_bombings", "LA_airport_shootings")
# UCDP also cites bulletins and place lists, whose titles report nothing. Those that give a toll do.
_TOLL = re.compile(r"\b(kill(s|ed|ing)?|dead|casualties|wound(s|ed)|injur\w+)\b", re.IGNORECASE)
# A report of violence with no hint of the air is taken as no airstrike. Without these, shelling passes for one.
_SKY = re.compile(r"air|aerial|plane|jet|copter|drone|missile|strike|raid|barrel|bomb(ard|ing|ed)|coalition", re.I)
_AIRSTRIKE = re.compile(r"air ?(strike|raid)|warplane", re.IGNORECASE)


@dataclass(frozen=True)
class Example:
    text: str
    labels: Labels
    lang: str = ""


@dataclass(frozen=True)
class Source:
    examples: list[Example]
    per_epoch: int
    """How many are drawn afresh for each epoch, so that a large set does not drown the posts."""


def _rows(path: Path, *names: str) -> Iterator[dict[str, Any]]:
    with open_table(path, [Column(name, required=True) for name in names]) as table:
        yield from (row.values for row in table if isinstance(row, Row))


def _distinct(examples: Iterator[Example]) -> list[Example]:
    return list({example.text: example for example in examples if example.text}.values())


def conflict_posts(data: Path) -> tuple[list[Example], list[Example], list[Example]]:
    """Training, validation and test posts: the first 70%, next 10% and last 20% of each source and language by time."""
    rows = _rows(data / "labelled/conflict_posts.jsonl", "text", "time", "source", "lang", *SIGNALS)
    splits: tuple[list[Example], list[Example], list[Example]] = [], [], []
    seen = set()
    ordered = sorted(rows, key=lambda row: (row["source"], row["lang"], row["time"]))
    for _, group in groupby(ordered, lambda row: (row["source"], row["lang"])):
        posts = list(group)
        for at, row in enumerate(posts):
            if (text := clean(row["text"])) not in seen:
                seen.add(text)
                split = (at >= 0.7 * len(posts)) + (at >= 0.8 * len(posts))
                splits[split].append(Example(text, tuple(row[signal] for signal in SIGNALS), row["lang"]))
    return splits


def _report(text: str) -> Example:
    """An English report that is known to be of violence, with its kind inferred where the wording leaves no doubt."""
    return Example(clean(text), _AIR if _AIRSTRIKE.search(text) else _VIOLENT if _SKY.search(text) else _GROUND)


def _event_snippets(data: Path) -> Iterator[Example]:
    path = data / "text/case2021_finegrained/test_set_final_release_with_labels.tsv.gz"
    for row in _rows(path, "EventSnippet", "SubType"):
        if labels := _CASE_SUBTYPES.get(row["SubType"]):
            yield _report(row["EventSnippet"]) if labels == _VIOLENT else Example(clean(row["EventSnippet"]), labels)


def _arabic_assaults(data: Path) -> Iterator[Example]:
    # That set's "no" includes battles, which its scheme files elsewhere, so only its "yes" is used.
    for row in _rows(data / "text/arabic_event_gsr/assault_gsr.csv.gz", "text", "label"):
        if row["label"] == "yes":
            yield Example(clean(row["text"]), _VIOLENT)


def _disasters(data: Path) -> Iterator[Example]:
    for path in sorted((data / "text/crisislex_t26").glob("*.csv.gz")):
        if not any(attack in path.name for attack in _ATTACKS):
            yield from (Example(clean(row["Tweet Text"]), _CALM) for row in _rows(path, "Tweet Text"))


def _headlines(data: Path) -> Iterator[Example]:
    for country in ("syria", "iraq_hdx", "ukraine_windows_saved"):
        for row in _rows(data / f"events/ged_{country}.csv.gz", "source_headline", "number_of_sources"):
            headline = row["source_headline"]
            if row["number_of_sources"] in ("1", "1.0") and len(headline) < 160 and _TOLL.search(headline):
                yield _report(headline)


def _everyday(data: Path) -> Iterator[Example]:
    for path in sorted((data / "text/umsab").glob("*_train.csv.gz")):
        yield from (Example(clean(row["text"]), _CALM) for row in _rows(path, "text", "label") if row["label"] == "2")


def _contrasts() -> Iterator[Example]:
    sentences = tomllib.loads(Path(__file__).with_name("contrasts.toml").read_text(encoding="utf-8"))
    for kind, labels in (("calm", _CALM), ("ground", _GROUND), ("air", _AIR)):
        yield from (Example(clean(text), labels) for text in sentences[kind])


def other_sets(data: Path) -> list[Source]:
    contrasts = _distinct(_contrasts())
    return [
        Source(contrasts, len(contrasts)),
        Source(_distinct(_event_snippets(data)), 250),
        Source(_distinct(_arabic_assaults(data)), 60),
        Source(_distinct(_headlines(data)), 350),
        Source(_distinct(_disasters(data)), 400),
        Source(_distinct(_everyday(data)), 200),
    ]
