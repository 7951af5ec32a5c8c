"""How good a model's scores and flags are, with intervals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tocsin.training.examples import Rows

MEASURES = ("precision", "recall", "f1", "roc_auc", "ap", "base_rate")
AVERAGES = ("micro", "macro", "weighted")
Floats = NDArray[np.floating]

_RESAMPLES = 1000
_FEWEST_RESAMPLES = 100
_CELLS_TO_RESAMPLE = 200_000_000
_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Predictions:
    """Posts × labels."""

    labels: Sequence[str]
    truth: Floats
    """1, 0, or NaN where it is not known."""
    scores: Floats
    flags: NDArray[np.bool_]
    copies: Rows
    """The same number for posts with the same wording. They are right or wrong together, so are resampled together."""

    def __getitem__(self, rows: Rows) -> "Predictions":
        return Predictions(self.labels, self.truth[rows], self.scores[rows], self.flags[rows], self.copies[rows])


class _Ranking:
    """The known answers of some labels, sorted once, so that each resample costs only a few sums."""

    def __init__(self, predictions: Predictions, columns: slice) -> None:
        known = ~np.isnan(predictions.truth[:, columns])
        scores = predictions.scores[:, columns][known]
        order = np.argsort(-scores, kind="stable")
        self.posts = known.nonzero()[0][order]
        self.truth = predictions.truth[:, columns][known][order]
        self._flags = predictions.flags[:, columns][known][order]
        self._ties = np.flatnonzero(np.diff(scores[order], prepend=np.inf))

    def measure(self, weights: Floats) -> Floats:
        """Resamples × `MEASURES`, and then the positives. What has no meaning, such as recall of nothing, is NaN."""
        weights = weights[:, self.posts]
        hits = weights * self.truth
        positives, total = hits.sum(1), weights.sum(1)
        right, flagged = hits[:, self._flags].sum(1), weights[:, self._flags].sum(1)
        yes, no = (np.add.reduceat(part, self._ties, 1) for part in (hits, weights - hits))
        yes_so_far = yes.cumsum(1)
        precisions = yes_so_far / np.maximum(yes_so_far + no.cumsum(1), 1)
        measures = [
            np.where(positives > 0, right / np.maximum(flagged, 1), right / flagged),
            right / positives,
            2 * right / (positives + flagged),
            (no * (yes_so_far - yes / 2)).sum(1) / (positives * (total - positives)),
            (yes * precisions).sum(1) / positives,
            positives / total,
        ]
        return np.stack([*measures, positives], 1)


def _mean(values: Floats, weights: Floats) -> Floats:
    """Over the labels, leaving out those for which a measure has no meaning."""
    weights = np.where(np.isnan(values), 0, weights)
    mean: Floats = (np.nan_to_num(values) * weights).sum(0) / weights.sum(0)
    return mean


def _weights(predictions: Predictions, seed: int) -> Iterator[Floats]:
    """How often each post counts: once, and then in bootstrap resamples."""
    _, copies = np.unique(predictions.copies, return_inverse=True)
    yield np.ones((1, len(copies)))
    rng, cells, wordings = np.random.default_rng(seed), predictions.truth.size, copies.max() + 1
    resamples = min(max(_CELLS_TO_RESAMPLE // cells, _FEWEST_RESAMPLES), _RESAMPLES)
    for start in range(0, resamples, step := max(_CELLS_AT_ONCE // cells, 1)):
        counts = rng.multinomial(wordings, np.full(wordings, 1 / wordings), min(step, resamples - start))
        yield counts[:, copies].astype(np.float64)


def _number(value: float) -> float | None:
    return None if np.isnan(value) else round(float(value), 4)


def _row(label: str, ranking: _Ranking, values: Floats) -> dict[str, object]:
    row: dict[str, object] = {"label": label, "posts": len(set(ranking.posts)), "positives": int(ranking.truth.sum())}
    for name, (value, *resampled) in zip(MEASURES, values.T, strict=False):
        defined = [each for each in resampled if not np.isnan(each)]
        low, high = np.quantile(defined or [np.nan], [0.025, 0.975])
        row |= {name: _number(value), f"{name}_low": _number(low), f"{name}_high": _number(high)}
    return row


def measure(predictions: Predictions, seed: int = 0) -> list[dict[str, object]]:
    """A row for each label that has answers, then for all of them together: `micro`, `macro` and `weighted`."""
    each = {label: _Ranking(predictions, slice(at, at + 1)) for at, label in enumerate(predictions.labels)}
    if not (each := {label: ranking for label, ranking in each.items() if len(ranking.posts)}):
        return []
    pooled = _Ranking(predictions, slice(None))
    rankings = [*each.values(), pooled]
    with np.errstate(divide="ignore", invalid="ignore"):
        parts = [[ranking.measure(weights) for ranking in rankings] for weights in _weights(predictions, seed)]
        values = np.concatenate(parts, 1)
        by_label, positives = values[:-1], values[:-1, :, -1:]
        averages = _mean(by_label, np.ones_like(positives)), _mean(by_label, positives)
    names = [*each, *AVERAGES]
    return list(map(_row, names, [*rankings, pooled, pooled], [*values, *averages]))
