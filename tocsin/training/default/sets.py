"""What the recipe's labelled sets have in common."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path
from typing import Any

from tocsin.model.cleaning import wording
from tocsin.model.heads import Head
from tocsin.tables import Column, Row, open_table
from tocsin.training.examples import Label
from tocsin.training.splits import Side

SENTIMENTS = ("negative", "neutral", "positive")
HEADS = (
    Head.of("violence"),
    Head("airstrike", {"airstrike": 0.5}, implies="violence"),
    Head.of("threat"),
    Head.of("hate"),
    Head.of("conspiracy"),
    Head("sentiment", {"negative": 0.5}, SENTIMENTS),
)
NO_REPORT = {"violence": 0, "airstrike": 0}
HARMLESS = NO_REPORT | {"threat": 0, "hate": 0, "conspiracy": 0}


@dataclass(frozen=True)
class Item:
    text: str
    labels: Mapping[str, Label]
    side: Side
    lang: str


class Kind(Enum):
    VIOLENCE = auto()
    """Posts labelled by this project's own rules."""
    SENTIMENT = auto()
    OTHER = auto()


@dataclass(frozen=True)
class LabelledSet:
    name: str
    items: Sequence[Item]
    draws: float
    """How often the teacher sees each of its training posts in an epoch."""
    validation: int = 0
    """How many of its validation posts help to choose the epoch and calibrate the heads."""
    kind: Kind = Kind.OTHER

    def on(self, side: Side) -> list[Item]:
        return [item for item in self.items if item.side is side]


def rows(path: Path, *names: str, header: Sequence[str] | None = None) -> Iterator[dict[str, Any]]:
    with open_table(path, [Column(name, required=True) for name in names], tsv_header=header) as table:
        yield from (row.values for row in table if isinstance(row, Row))


def side_of(key: str) -> Side:
    """For a set with no split, times or groups of its own: 80%, 10% and 10%, with copies of a text on one side."""
    return {8: Side.VALIDATION, 9: Side.TEST}.get(zlib.crc32(wording(key).encode()) % 10, Side.TRAINING)


def without_leaks(sets: Iterable[LabelledSet]) -> list[LabelledSet]:
    """A text that any set holds out is trained on by none."""
    sets = list(sets)
    held_out = {wording(item.text) for each in sets for item in each.items if item.side is not Side.TRAINING}
    return [
        replace(each, items=[i for i in each.items if i.side is not Side.TRAINING or wording(i.text) not in held_out])
        for each in sets
    ]
