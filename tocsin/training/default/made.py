"""What was made for this project: model labels for real posts, and invented, model-written posts.

Labels are spelt as letters: V violence, A airstrike, T threat, H hate, C conspiracy, and - for none. `labels.tsv`
holds no text, only a digest by which each post is found in its source. Most posts were labelled in two independent
passes, and many in a third where those differed. Only the first looked for H and C.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from tocsin.training.default.frames import framed_posts
from tocsin.training.default.reports import Periods, side_at
from tocsin.training.default.sets import Item, Kind, LabelledSet, rows, side_of
from tocsin.training.splits import Side

_FOLDER = Path(__file__).parent
_LANGUAGES = {"Arabic": "ar", "English": "en", "Russian": "ru", "Ukrainian": "uk"}


def _report(letters: str) -> dict[str, float]:
    return {"violence": "V" in letters or "A" in letters, "airstrike": "A" in letters, "threat": "T" in letters}


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=6).hexdigest()


def archive_posts(data: Path, periods: Periods) -> list[Item]:
    """Each distinct text, unlabelled, on the side of the time at which it first appeared."""
    posts: dict[str, Item] = {}
    archive = rows(data / "posts/ira_2015_2016.csv.gz", "content", "language", "publish_date")
    for row in sorted(archive, key=lambda row: row["publish_date"]):
        lang, time = _LANGUAGES[row["language"]], row["publish_date"].replace(" ", "T") + "Z"
        posts.setdefault(row["content"], Item(row["content"], {}, side_at(time, periods["ira", lang]), lang))
    return list(posts.values())


def arabic_news(data: Path) -> list[Item]:
    files = (data / f"text/arabic_event_gsr/{kind}_gsr.csv.gz" for kind in ("assault", "protest"))
    texts = dict.fromkeys(row["text"] for file in files for row in rows(file, "text"))
    return [Item(text, {}, Side.TRAINING, "ar") for text in texts]


def _labelled(posts: list[Item]) -> Iterator[Item]:
    """A post for training gets the mean of its passes, and a held-out one the last."""
    passes = {row["digest"]: row["passes"].split() for row in rows(_FOLDER / "labels.tsv", "digest", "passes")}
    for post in posts:
        if letters := passes.get(digest(post.text)):
            reports = list(map(_report, letters if post.side is Side.TRAINING else letters[-1:]))
            labels = {name: fmean(report[name] for report in reports) for name in reports[0]}
            yield replace(post, labels=labels | {"hate": "H" in letters[0], "conspiracy": "C" in letters[0]})


def written_posts() -> list[Item]:
    return [
        Item(row["text"], _report(row["labels"]) | {"hate": 0, "conspiracy": 0}, side_of(row["text"]), row["lang"])
        for row in rows(_FOLDER / "posts.tsv", "labels", "lang", "text")
    ]


def _written_moods() -> list[Item]:
    return [
        Item(row["text"], {"sentiment": row["sentiment"]}, Side.TRAINING, row["lang"])
        for row in rows(_FOLDER / "moods.tsv", "sentiment", "lang", "text")
    ]


def made_sets(archive: list[Item], news: list[Item]) -> list[LabelledSet]:
    return [
        LabelledSet("archive posts", list(_labelled(archive)), 1, 1000, Kind.VIOLENCE),
        LabelledSet("Arabic news", list(_labelled(news)), 1, kind=Kind.VIOLENCE),
        LabelledSet("written posts", written_posts(), 1, 300, Kind.VIOLENCE),
        LabelledSet("written tweets", _written_moods(), 0.7, kind=Kind.SENTIMENT),
        LabelledSet("framed posts", framed_posts(), 2),
    ]
