"""The public sets for hate, conspiracy and sentiment. Hate means an attack on an identity: mere insults are not."""

import re
from collections.abc import Iterator
from pathlib import Path

from tocsin.training.default.sets import HARMLESS, SENTIMENTS, Item, Kind, LabelledSet, rows, side_of
from tocsin.training.splits import Side

_UMSAB = {"arabic": "ar", "english": "en", "french": "fr", "german": "de"}
_UMSAB |= {"hindi": "hi", "italian": "it", "portuguese": "pt", "spanish": "es"}
_TOLD_TARGETS = ("homophobia", "racism", "misogyny", "xenophobia")
_PLACEHOLDER = re.compile(r"<\w+>|\bURL\b")


def _hate(text: str, hateful: bool, lang: str, side: Side | None = None) -> Item:
    return Item(_PLACEHOLDER.sub(" ", text), {"hate": hateful}, side or side_of(text), lang)


def _umsab(folder: Path) -> Iterator[Item]:
    for language, lang in _UMSAB.items():
        for name, side in zip(("train", "val", "test"), Side, strict=True):
            if (lang, side) == ("hi", Side.VALIDATION):  # that file's labels do not fit its texts
                continue
            for row in rows(folder / f"{language}_{name}.csv.gz", "text", "label"):
                sentiment = SENTIMENTS[int(row["label"])]
                # Cheerful posts stand for everyday talk, which the other sets lack.
                everyday = HARMLESS if sentiment == "positive" and side is Side.TRAINING else {}
                yield Item(row["text"].removesuffix("http"), {**everyday, "sentiment": sentiment}, side, lang)


def _official(folder: Path, names: tuple[str, str, str], hateful: str, lang: str) -> Iterator[Item]:
    for name, side in zip(names, Side, strict=True):
        for row in rows(folder / f"{name}.csv.gz", "text", "label"):
            yield _hate(row["text"], row["label"] == hateful, lang, side)


def _hatexplain(folder: Path) -> Iterator[Item]:
    # Its "offensive" posts are full of slurs, so they would teach the opposite of the other sets.
    for row in rows(folder / "final_hateXplain.csv.gz", "comment", "label"):
        if row["label"] != "offensive":
            yield _hate(row["comment"], row["label"] == "hatespeech", "en")


def _stormfront(folder: Path) -> Iterator[Item]:
    for row in rows(folder / "sentences.csv.gz", "text", "label", "split"):
        if row["split"]:
            side = Side.TEST if row["split"] == "sampled_test" else Side.TRAINING
            yield _hate(row["text"], row["label"] == "hate", "en", side)


def _davidson(folder: Path) -> Iterator[Item]:
    for row in rows(folder / "labeled_data.csv.gz", "tweet", "class"):
        yield _hate(row["tweet"], row["class"] == "0", "en")


def _osact(folder: Path) -> Iterator[Item]:
    for name in ("train", "dev"):
        header = ("id", "text", "off", "hate", "vulgar", "violent")
        for row in rows(folder / f"OSACT2022-sharedTask-{name}.tsv.gz", "text", "hate", header=header):
            early = Side.VALIDATION if side_of(row["text"]) is Side.VALIDATION else Side.TRAINING
            yield _hate(row["text"], row["hate"] != "NOT_HS", "ar", early if name == "train" else Side.TEST)


def _lhsab(folder: Path) -> Iterator[Item]:
    for row in rows(folder / "L-HSAB.tsv.gz", "Tweet", "Class"):
        yield _hate(row["Tweet"], row["Class"] == "hate", "ar")


def _mlma(folder: Path) -> Iterator[Item]:
    # Its kinds of hostility are used loosely. Hostility to a named group, and none at all, are the clear cases.
    for lang in ("ar", "fr"):
        for row in rows(folder / f"{lang}_dataset.csv.gz", "tweet", "sentiment", "group"):
            at_group = row["group"] not in ("other", "individual", "left_wing_people")
            if row["sentiment"] == "normal" or (at_group and "normal" not in row["sentiment"]):
                yield _hate(row["tweet"], row["sentiment"] != "normal", lang)


def _told(folder: Path) -> Iterator[Item]:
    for row in rows(folder / "ToLD-BR.csv.gz", "text", *_TOLD_TARGETS):
        if (votes := max(float(row[target]) for target in _TOLD_TARGETS)) != 1:  # one vote in three settles nothing
            yield _hate(row["text"], votes > 1, "pt")


def _acti(folder: Path) -> Iterator[Item]:
    for row in rows(folder / "subtaskA_train.csv.gz", "comment_text", "conspiratorial"):
        text = row["comment_text"]
        yield Item(text, {"conspiracy": row["conspiratorial"] == "1"}, side_of(text), "it")


def _pan(folder: Path) -> Iterator[Item]:
    for lang in ("en", "es"):
        for row in rows(folder / f"dataset_{lang}_test.json.gz", "text", "category"):
            yield Item(row["text"], {"conspiracy": row["category"] == "CONSPIRACY"}, side_of(row["text"]), lang)


def _thinned(items: Iterator[Item], keep_one_in: int) -> list[Item]:
    """With fewer of the training posts that are not hateful."""
    return [
        item
        for at, item in enumerate(items)
        if item.labels["hate"] or item.side is not Side.TRAINING or at % keep_one_in == 0
    ]


def opinion_sets(data: Path) -> list[LabelledSet]:
    text = data / "text"
    dynahate = _official(text / "dynahate", ("train", "dev_500", "test_2000"), "1", "en")
    amharic = _official(text / "amharic_hate", ("train", "dev", "test"), "hate", "am")
    return [
        LabelledSet("UMSAB", list(_umsab(text / "umsab")), 0.7, 2300, Kind.SENTIMENT),
        LabelledSet("DynaHate", list(dynahate), 0.25, 300),
        LabelledSet("HateXplain", list(_hatexplain(text / "hatexplain_copy")), 0.12, 150),
        LabelledSet("Stormfront", list(_stormfront(text / "stormfront")), 0.4),
        LabelledSet("Davidson", _thinned(_davidson(text / "davidson"), 6), 0.25, 150),
        LabelledSet("OSACT", _thinned(_osact(text / "osact2022_ar"), 2), 0.5, 300),
        LabelledSet("L-HSAB", _thinned(_lhsab(text / "lhsab"), 3), 0.5, 150),
        LabelledSet("MLMA", list(_mlma(text / "mlma")), 0.4, 100),
        LabelledSet("ToLD-Br", _thinned(_told(text / "toldbr"), 12), 0.4, 100),
        LabelledSet("Amharic", list(amharic), 0.12, 100),
        LabelledSet("ACTI", list(_acti(text / "acti")), 0.5, 150),
        LabelledSet("PAN 2024", list(_pan(text / "pan24_oppositional")), 0.5, 150),
    ]
