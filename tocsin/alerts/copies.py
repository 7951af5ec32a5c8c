"""Telling from their sketches which texts are copies of one."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from tocsin.records import SKETCH_SLOTS

BANDS = SKETCH_SLOTS // 4
"""Each is two bytes of a sketch. Copies nearly always have one in common, and other texts hardly ever."""

_LOW_BITS = int("1" * SKETCH_SLOTS, 16)
_LEADERS_A_BAND = 8

Number = TypeVar("Number", float, NDArray[np.float64])


def similarity(equal_slots: Number) -> Number:
    """The share of two texts' features that both have. One slot in 16 is equal by chance."""
    return (equal_slots / SKETCH_SLOTS - 1 / 16) * 16 / 15


def _alike(one: int, other: int) -> bool:
    """Two witnesses can write nearly the same few words, so the shorter the texts, the less they may differ."""
    unequal = (one ^ other) >> 8
    unequal |= unequal >> 2
    share = similarity(float(SKETCH_SLOTS - ((unequal | unequal >> 1) & _LOW_BITS).bit_count()))
    shared = share * ((one & 255) + (other & 255)) / (1 + share)
    return share >= min(max(1.08 - 0.04 * shared, 0.55), 0.8)


class Copies:
    """Labels texts as they come. A label never changes, and depends on earlier texts alone."""

    def __init__(self) -> None:
        self._labels: dict[bytes, int] = {}
        self._leaders: list[int] = []
        self._bands: defaultdict[int, deque[int]] = defaultdict(lambda: deque(maxlen=_LEADERS_A_BAND))

    def add(self, sketch: bytes) -> int:
        """The label of the first text that it is a copy of, or else a new one. An empty sketch is no copy."""
        if sketch in self._labels:
            return self._labels[sketch]
        bits = int.from_bytes(sketch)
        bands = [at << 16 | band for at, band in enumerate(memoryview(sketch[:-1]).cast("H"))] if sketch else []
        near = {leader for band in bands for leader in self._bands.get(band, ())}
        # Only against each label's first text, so that a chain of small differences cannot join unlike ones.
        label = next((leader for leader in sorted(near) if _alike(bits, self._leaders[leader])), len(self._leaders))
        if label == len(self._leaders):
            self._leaders.append(bits)
            for band in bands:
                self._bands[band].append(label)
        if sketch:
            self._labels[sketch] = label
        return label


def group(sketches: Sequence[bytes]) -> list[int]:
    """A label for each, equal among copies of one text. The groups are the same in whatever order they are given."""
    counts, copies = Counter(filter(None, sketches)), Copies()
    # The commonest and shortest form leads, as the others are most likely that with something added.
    for sketch in sorted(counts, key=lambda sketch: (-counts[sketch], sketch[-1], sketch)):
        copies.add(sketch)
    return [copies.add(sketch) for sketch in sketches]
