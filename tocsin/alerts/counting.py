"""The count model: how many voices a place should have in a window, and how odd it is to see more."""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy.special import betainc

from tocsin.weeks import WEEK_HOURS

WINDOWS_H = (1, 6, 24)
MIN_VOICES = 3

PRIOR_VOICES = 0.1
"""Added to each place's past, so that one where nothing was ever heard is quiet but not impossible."""
MIN_CLUMPING = 1.1
"""Variance over mean where the past shows no more. Independent posts would give 1."""
_CLUMPING_PRIOR_VOICES = 5
_DRIFT = 0.05
"""The relative variance of a place's rate from window to window. It matters where counts are large."""
_FADE_H = 24
_SPIKE_H = 6

Array = NDArray[np.float64]


def chance(observed: float, mean: float | Array, dispersion: float | Array) -> Array:
    """Of at least so many, under a negative binomial whose variance is `dispersion` times its mean."""
    return np.asarray(betainc(observed, mean / (dispersion - 1), 1 - 1 / dispersion))


class Expectation(Struct, frozen=True):
    mean: float
    dispersion: float

    def surprise(self, observed: float, window_h: int) -> float:
        """3 means that chance gives the place such a window once in a thousand weeks."""
        weekly = chance(observed, self.mean, self.dispersion) * WEEK_HOURS / window_h
        return -float(np.log10(max(float(weekly), 1e-300)))


def _clumping(counts: Array, volumes: Array, window_h: int) -> float:
    """The place's own variance over mean. Its worst hours are left out, or one attack would hide the next."""
    usual = counts.sum(axis=1) / np.maximum(volumes.sum(axis=1), 1) @ volumes
    misfits = np.sort((counts.sum(axis=0) - usual) ** 2)[: -max(_SPIKE_H // window_h, 1)]
    return max(MIN_CLUMPING, (misfits.sum() + _CLUMPING_PRIOR_VOICES) / (counts.sum() + _CLUMPING_PRIOR_VOICES))


def expect(counts: Array, volumes: Array, current: Array, window_h: int) -> Expectation:
    """From the voices and the volumes of past windows: a row for each source, and the latest window first.

    `current` is each source's volume in the window being judged. Each source keeps its own rate of voices a post, so
    that a rise in a small one is not lost in a large one.
    """
    # Talk of an attack dies away roughly as one over its age. Weighting the past alike keeps the talk expected.
    fading = 1 / (_FADE_H + window_h * (np.arange(counts.shape[1]) + 0.5))
    watched = volumes.any(axis=1)
    # Scaled to the size of an unweighted sample that is as precise.
    weights = np.outer(volumes @ fading / np.where(watched, volumes @ fading**2, 1), fading)
    seen = (weights * counts).sum(axis=1) + PRIOR_VOICES / len(counts)
    # A source with no past at all is as good as half a quiet window, so that only a large burst stands out.
    growth = current / np.where(watched, (weights * volumes).sum(axis=1), np.maximum(current, 1) / 2)
    mean = float(seen @ growth)
    doubt = float(seen @ growth**2) / mean
    return Expectation(mean, _clumping(counts, volumes, window_h) * (1 + doubt) + _DRIFT * mean)
