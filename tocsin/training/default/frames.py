"""Invented sentences about groups of people, from the frames in `frames.toml`."""

import random
from collections.abc import Iterator
from pathlib import Path

import msgspec

from tocsin.training.default.sets import HARMLESS, Item
from tocsin.training.splits import Side

_GROUPS_TO_A_FRAME = 4


class _Language(msgspec.Struct):
    lang: str
    groups: list[str]
    others: list[str]
    hostile: list[str]
    harmless: list[str]
    rebukes: list[str]


def _sentences(language: _Language, rng: random.Random) -> Iterator[tuple[str, dict[str, int]]]:
    def filled(frame: str, names: list[str], count: int) -> Iterator[str]:
        return map(frame.format, rng.sample(names, count))

    for frame in language.harmless:
        yield from ((text, HARMLESS) for text in filled(frame, language.groups, _GROUPS_TO_A_FRAME))
    for frame in language.hostile:
        yield from ((text, {"hate": 1}) for text in filled(frame, language.groups, _GROUPS_TO_A_FRAME + 2))
        yield from ((text, {"hate": 0}) for text in filled(frame, language.others, 2))
        yield from ((rng.choice(language.rebukes).format(text), HARMLESS) for text in filled(frame, language.groups, 2))


def framed_posts() -> list[Item]:
    rng, file = random.Random(0), Path(__file__).with_suffix(".toml")
    return [
        Item(
            rng.choice([text, text[0].upper() + text[1:]]) + rng.choice(["", ".", ".", "!"]),
            labels,
            Side.TRAINING,
            each.lang,
        )
        for each in msgspec.toml.decode(file.read_bytes(), type=dict[str, list[_Language]])["language"]
        for text, labels in _sentences(each, rng)
    ]
