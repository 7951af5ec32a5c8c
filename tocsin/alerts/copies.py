"""Telling from their sketches which texts are copies of one."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from operator import eq
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from tocsin.records import SKETCH_SLOTS

BANDS = 16
"""The first slots of a sketch. Copies nearly always have one of them in common, and other texts seldom."""

_LEADERS_A_BAND = 8
_SKETCH = np.dtype([("slots", np.uint32, SKETCH_SLOTS), ("size", np.uint8)])

Number = TypeVar("Number", float, NDArray[np.float64])
Slots = NDArray[np.uint32]


def unpacked(sketches: Sequence[bytes]) -> tuple[Slots, NDArray[np.float64]]:
    """A row of slots for each, and its number of features."""
    rows = np.frombuffer(b"".join(sketches), _SKETCH)
    return rows["slots"].copy(), rows["size"].astype(float)


def similarity(equal_slots: Number) -> Number:
    """The share of two texts' features that both have. A slot is equal if two draws from them both are."""
    share: Number = (equal_slots / SKETCH_SLOTS) ** 0.5
    return share


def _slots(sketch: bytes) -> memoryview:
    return memoryview(sketch[:-1]).cast("I")


def _alike(one: bytes, other: bytes) -> bool:
    """Two witnesses can write nearly the same few words, so the shorter the texts, the less they may differ."""
    share = similarity(float(sum(map(eq, _slots(one), _slots(other)))))
    shared = share * (one[-1] + other[-1]) / (1 + share)
    return share >= min(max(1.08 - 0.04 * shared, 0.55), 0.8)


class Copies:
    """Labels texts as they come. A label never changes, and depends on earlier texts alone."""

    def __init__(self) -> None:
        self._labels: dict[bytes, int] = {}
        self._leaders: list[bytes] = []
        self._bands: defaultdict[int, deque[int]] = defaultdict(lambda: deque(maxlen=_LEADERS_A_BAND))

    def add(self, sketch: bytes) -> int:
        """The label of the first text that it is a copy of, or else a new one. An empty sketch is no copy."""
        if sketch in self._labels:
            return self._labels[sketch]
        bands = _slots(sketch)[:BANDS].tolist() if sketch else []
        near = {leader for band in bands for leader in self._bands.get(band, ())}
        # Only against each label's first text, so that a chain of small differences cannot join unlike ones.
        label = next((leader for leader in sorted(near) if _alike(sketch, self._leaders[leader])), len(self._leaders))
        if label == len(self._leaders):
            self._leaders.append(sketch)
            for band in bands:
                self._bands[band].append(label)
        if sketch:
            self._labels[sketch] = label
        return label


def group(sketches: Sequence[bytes]) -> list[int]:
    """A label for each, equal among copies of one text."""
    counts, copies = Counter(filter(None, sketches)), Copies()
    # The commonest and shortest form leads, as the others are most likely that with something added.
    for sketch in sorted(counts, key=lambda sketch: (-counts[sketch], sketch[-1])):
        copies.add(sketch)
    return [copies.add(sketch) for sketch in sketches]
