"""Records held as one array for each field, so that a rule is applied to a whole batch in one step."""

from itertools import pairwise
from typing import Any, Self, TypeVar, dataclass_transform

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
C = TypeVar("C", bound="Columns")


class _Picked:
    """A field of picked rows that has not been read yet."""

    def __init__(self, field: str) -> None:
        self._field = field

    def __get__(self, picked: "Columns", _: type) -> object:
        fields = picked.__dict__
        column = fields[self._field] = getattr(fields["whole"], self._field).take(fields["rows"])
        return column


@dataclass_transform(kw_only_default=True, eq_default=False)
class Columns:
    """Each field is an array, or more columns, with a row for each record.

    `records[rows]` picks rows by number, and copies a field only when it is read.
    """

    def __init_subclass__(cls) -> None:
        for field in cls.__annotations__:
            setattr(cls, field, _Picked(field))

    def __init__(self, **columns: object) -> None:
        self.__dict__ = columns

    def take(self, rows: Array) -> Self:
        picked = object.__new__(type(self))
        picked.__dict__ = {"whole": self, "rows": rows}
        return picked

    __getitem__ = take


def has(flags: Array, bits: int | Array) -> Array:
    return np.asarray(flags & bits, bool)


def rows_where(condition: Array) -> Array:
    return condition.nonzero()[0]


def spread(starts: Array, counts: Array) -> tuple[Array, Array]:
    """Each row of some ranges, after the number of its range: starts 7, 3 and counts 2, 1 give 0, 0, 1 and 7, 8, 3."""
    owners = np.arange(len(counts)).repeat(counts)
    return owners, np.arange(len(owners)) + (starts + counts - counts.cumsum())[owners]


def portions(sizes: Array, most: int) -> list[tuple[int, int]]:
    """The start and stop of runs of rows whose sizes add up to about so much."""
    portion = sizes.cumsum() // most
    return list(pairwise([0, *(rows_where(portion[1:] > portion[:-1]) + 1).tolist(), len(sizes)]))


def any_in(groups: Array, condition: Array, size: int) -> Array:
    """For each of so many groups, whether one of its rows meets the condition."""
    found = np.zeros(size, bool)
    found[groups.compress(condition)] = True
    return found


def ranked(groups: Array, merits: Array) -> Array:
    """The rows in order of group and then of falling merit. Equals keep their order."""
    # One whole number sorts faster than two keys, and does not round differently as the group's number grows.
    return np.argsort((groups << 32) - (merits * 1e6 + 0.5).astype(np.int64), kind="stable")


def firsts(groups: Array) -> Array:
    """Whether each row is the first of its group, where the groups are in order."""
    first = np.empty(len(groups), bool)
    first[:1], first[1:] = True, groups[1:] != groups[:-1]
    return first


def rank_within(groups: Array) -> Array:
    """How many rows of the same group come before each, where the groups are in order."""
    rows = np.arange(len(groups))
    return np.asarray(rows - np.maximum.accumulate(rows * firsts(groups)))


def pairs(high: Array, low: Array) -> Array:
    """Two numbers of up to 32 bits as one, which sorts as the pair would."""
    return np.asarray(high << 32 | low)


def is_among(values: Array, known: Array) -> Array:
    """As `np.isin`, which is several times slower on arrays of these sizes."""
    if not len(known):
        return np.zeros(len(values), bool)
    known = np.sort(known)
    return np.asarray(known.take(known.searchsorted(values), mode="clip") == values)


def distinct(values: Array) -> tuple[Array, Array]:
    """A row with each value, in order of value, and for every row the position of its value among those."""
    order = values.argsort()
    new, alike = firsts(values[order]), np.empty_like(order)
    alike[order] = new.cumsum() - 1
    return order.compress(new), alike


def stack(*parts: C) -> C:
    """The rows of one after those of another."""
    fields = type(parts[0]).__annotations__
    return type(parts[0])(**{field: np.concatenate([getattr(part, field) for part in parts]) for field in fields})
