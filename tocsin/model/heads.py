"""What a network's outputs mean."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray


class Head(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """One question about a post: yes or no, or which of several classes."""

    name: str
    thresholds: dict[str, float]
    """For those of its outputs that are signals."""
    classes: tuple[str, ...] = ()
    implies: str | None = None
    """Another yes-or-no head that is flagged whenever this one is."""

    def __post_init__(self) -> None:
        if not set(self.thresholds) <= set(self.outputs) or not (self.thresholds or self.classes):
            raise ValueError(f'the thresholds of "{self.name}" must be named {" or ".join(self.outputs)}')
        if not all(0 < threshold <= 1 for threshold in self.thresholds.values()):
            raise ValueError(f'a threshold of "{self.name}" is not above 0 and at most 1')

    @staticmethod
    def of(name: str, classes: Sequence[str] = ()) -> "Head":
        return Head(name, dict.fromkeys(classes or [name], 0.5), tuple(classes))

    @property
    def outputs(self) -> tuple[str, ...]:
        return self.classes or (self.name,)


def outputs(heads: Sequence[Head]) -> list[str]:
    return [output for head in heads for output in head.outputs]


def spans(heads: Sequence[Head]) -> Iterator[tuple[Head, slice]]:
    """Each head with the columns of its outputs."""
    start = 0
    for head in heads:
        yield head, slice(start, start := start + len(head.outputs))


def join_windows(heads: Sequence[Head], values: NDArray[np.floating], windows: Sequence[int]) -> NDArray[np.floating]:
    """From a row for each window to a row for each post, given how many windows each has.

    A report counts wherever in a post it stands, so a yes-or-no head takes its highest window. Classes take the mean.
    """
    if len(values) == len(windows):
        return values
    counts = np.array(windows)
    starts = counts.cumsum() - counts
    is_class = [bool(head.classes) for head in heads for _ in head.outputs]
    return np.where(is_class, np.add.reduceat(values, starts) / counts[:, None], np.maximum.reduceat(values, starts))
