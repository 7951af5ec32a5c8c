"""Texts with what is known of them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tocsin.model.heads import Head, outputs

Label = float | str | Mapping[str, float] | None
"""From 0 for no to 1 for yes, or a class, or each class's share, or not known."""
Rows = NDArray[np.intp]


def _target(label: Label, output: str) -> float:
    if label is None:
        return np.nan
    if isinstance(label, str):
        return label == output
    return label[output] if isinstance(label, Mapping) else label


@dataclass(frozen=True)
class Examples:
    heads: tuple[Head, ...]
    texts: list[str]
    targets: NDArray[np.float32]
    """Texts × outputs, from 0 to 1, and NaN where a text has no label for that head."""
    draws: NDArray[np.float64]
    """How often each is seen in an epoch. A fraction is a chance, so that a large set need not drown a small one."""

    @staticmethod
    def of(heads: Sequence[Head], rows: Iterable[tuple[str, Mapping[str, Label]]], draws: float = 1) -> "Examples":
        texts, targets = [], []
        for text, labels in rows:
            texts.append(text)
            targets.append([_target(labels.get(head.name), output) for head in heads for output in head.outputs])
        matrix = np.array(targets, np.float32).reshape(len(texts), len(outputs(heads)))
        return Examples(tuple(heads), texts, matrix, np.full(len(texts), float(draws)))

    def __len__(self) -> int:
        return len(self.texts)

    def __repr__(self) -> str:
        return f"Examples({len(self)})"

    def __getitem__(self, rows: Rows) -> "Examples":
        return Examples(self.heads, [self.texts[row] for row in rows], self.targets[rows], self.draws[rows])

    def __add__(self, other: "Examples") -> "Examples":
        targets, draws = np.concatenate([self.targets, other.targets]), np.concatenate([self.draws, other.draws])
        return Examples(self.heads, self.texts + other.texts, targets, draws)

    def under(self, heads: Sequence[Head]) -> "Examples":
        """With a column for each output of `heads`: unknown where these examples have none."""
        columns = dict(zip(outputs(self.heads), self.targets.T, strict=True))
        unknown = np.full(len(self), np.nan, np.float32)
        targets = np.stack([columns.get(output, unknown) for output in outputs(heads)], 1)
        return Examples(tuple(heads), self.texts, targets, self.draws)
