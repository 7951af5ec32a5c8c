"""Which rows train a model, which choose and calibrate it, and which test it."""

import hashlib
from collections.abc import Hashable, Sequence
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from tocsin.errors import InputError
from tocsin.model.cleaning import wording
from tocsin.training.examples import Rows
from tocsin.training.labelled import Labelled
from tocsin.training.plan import Split
from tocsin.weeks import DAY_MS

_ENDS = (0.8, 0.9)


class Side(StrEnum):
    TRAINING = "training"
    VALIDATION = "validation"
    TEST = "test"


def numbered(values: Sequence[Hashable]) -> Rows:
    """One number for each distinct value."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.intp)


def _least(values: NDArray[np.int64], copies: Rows) -> NDArray[np.int64]:
    """For each row, the least value among the copies of its text."""
    least = np.full(len(values), values.max())
    np.minimum.at(least, copies, values)
    return least[copies]


def _shuffled(names: Sequence[str], seed: int) -> NDArray[np.int64]:
    """An order that depends on the names, and not on where they stand in the file."""
    digests = (hashlib.blake2b(f"{seed} {name}".encode(), digest_size=7).digest() for name in names)
    return np.array([int.from_bytes(digest) for digest in digests])


def _cut(order: NDArray[np.int64]) -> NDArray[np.int64]:
    """Each row's side, as near to the shares as can be with equal values together and no side empty."""
    _, ranks, counts = np.unique(order, return_inverse=True, return_counts=True)
    first, second = (int(np.abs(counts.cumsum() - end * len(order)).argmin()) for end in _ENDS)
    first = max(min(first, len(counts) - 3), 0)
    second = min(max(second, first + 1), len(counts) - 2)
    sides: NDArray[np.int64] = (ranks > first).astype(np.int64) + (ranks > second)
    return sides


def _by_time(times: NDArray[np.int64], copies: Rows, gap_days: int) -> NDArray[np.int64]:
    sides = _cut(_least(times, copies))
    for side in (0, 1) if gap_days else ():
        if (later := times[sides > side]).size:
            sides[(sides == side) & (times > later.min() - gap_days * DAY_MS)] = -1
    return sides


def _sides(table: Labelled, kind: Split, gap_days: int, seed: int) -> NDArray[np.int64]:
    if kind is Split.RANDOM:
        return _cut(np.random.default_rng(seed).permutation(len(table.examples)))
    wordings = [wording(text) for text in table.examples.texts]
    if kind is Split.TEXT:
        return _cut(_shuffled(wordings, seed))
    if not table.has(kind):
        raise InputError(f"{table.name} has no {kind} column to split by. Pass --column {kind}=NAME.")
    if kind is Split.TIME:
        return _by_time(table.times_ms(), numbered(wordings), gap_days)
    groups = [group or text for group, text in zip(table.column("group"), wordings, strict=True)]
    sides = _cut(_shuffled(groups, seed))
    # Moving a copy would put its group on two sides, so it is left out.
    return np.where(sides == _least(sides, numbered(wordings)), sides, -1)


def split(
    table: Labelled, kind: Split | None = None, gap_days: int = 0, seed: int = 0
) -> tuple[Split, dict[Side, Rows]]:
    """Unless told otherwise by time, else by group, else by text. Only the first side to have a text keeps it."""
    kind = kind or next((each for each in (Split.TIME, Split.GROUP) if gap_days or table.has(each)), Split.TEXT)
    if gap_days and kind is not Split.TIME:
        raise InputError("--gap-days needs --split time.")
    sides = _sides(table, kind, gap_days, seed)
    rows = {side: np.flatnonzero(sides == at) for at, side in enumerate(Side)}
    if empty := [side for side in Side if not len(rows[side])]:
        remedy = "Label more distinct texts" if kind in (Split.TEXT, Split.RANDOM) else "Pass --split text"
        raise InputError(f"Splitting {table.name} by {kind} leaves no {empty[0]} rows. {remedy}.")
    return kind, rows
