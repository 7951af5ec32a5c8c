"""ROC, precision-recall and calibration plots."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import beta
from sklearn.calibration import calibration_curve
from sklearn.metrics import average_precision_score, precision_recall_curve, roc_auc_score, roc_curve

from tocsin.files import replacing
from tocsin.training.metrics import Floats, Predictions

_COLOUR = "#0072b2"
_PANELS_IN_A_ROW = 3
_CHANCE: dict[str, Any] = {"color": "0.6", "linestyle": ":", "linewidth": 1}


def _roc(axes: Axes, truth: Floats, scores: Floats, flags: Floats) -> str:
    false, true, _ = roc_curve(truth, scores)
    axes.plot(false, true, color=_COLOUR)
    axes.plot([0, 1], [0, 1], **_CHANCE)
    axes.plot(flags[truth == 0].mean(), flags[truth == 1].mean(), "ko")
    axes.set(xlabel="Share of negatives flagged", ylabel="Recall")
    return f"ROC-AUC {roc_auc_score(truth, scores):.3f}"


def _precision_recall(axes: Axes, truth: Floats, scores: Floats, flags: Floats) -> str:
    precision, recall, _ = precision_recall_curve(truth, scores)
    axes.plot(recall, precision, color=_COLOUR, drawstyle="steps-post")
    axes.plot([0, 1], [truth.mean()] * 2, **_CHANCE)
    if flags.any():
        axes.plot(flags[truth == 1].mean(), truth[flags == 1].mean(), "ko")
    axes.set(xlabel="Recall", ylabel="Precision")
    return f"AP {average_precision_score(truth, scores):.3f}"


def _calibration(axes: Axes, truth: Floats, scores: Floats, flags: Floats) -> str:
    shares, means = calibration_curve(truth, scores, n_bins=10)
    counts = np.bincount(np.searchsorted(np.linspace(0, 1, 11)[1:-1], scores))
    counts = counts[counts > 0]
    axes.plot([0, 1], [0, 1], **_CHANCE)
    hits = shares * counts
    low, high = beta.ppf([[0.025], [0.975]], hits + 0.5, counts - hits + 0.5)
    axes.vlines(means, low, high, _COLOUR, alpha=0.4)
    axes.plot(means, shares, "o", color=_COLOUR, markersize=4)
    axes.set(xlabel="Score", ylabel="Share that is positive")
    return f"mean error {np.average(np.abs(shares - means), weights=counts):.3f}"


_PLOTS: dict[str, tuple[Callable[[Axes, Floats, Floats, Floats], str], str]] = {
    "roc": (_roc, "The dot is where the model flags; the dotted line is chance."),
    "precision-recall": (_precision_recall, "The dot is where the model flags; the dotted line is chance."),
    "calibration": (_calibration, "A bar is a 95% interval; the dotted line is ideal."),
}


def write_plots(predictions: Predictions, folder: Path) -> None:
    """A PNG file for each kind of plot, with a panel for each label."""
    folder.mkdir(parents=True, exist_ok=True)
    columns = min(count := len(predictions.labels), _PANELS_IN_A_ROW)
    rows = -(-count // columns)
    with rc_context({"text.parse_math": False, "font.size": 9}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        for name, (draw, caption) in _PLOTS.items():
            figure = Figure((max(3.8 * columns, 4.6), 3.6 * rows + 0.3), layout="constrained")
            figure.supxlabel(caption, fontsize=9, color="0.3")
            for at, label in enumerate(predictions.labels):
                axes = figure.add_subplot(rows, columns, at + 1, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
                known = ~np.isnan(predictions.truth[:, at])
                truth, scores = predictions.truth[known, at], predictions.scores[known, at]
                flags = predictions.flags[known, at].astype(float)
                result = draw(axes, truth, scores, flags) if len(set(truth)) == 2 else "needs both answers"
                axes.set_title(f"{label[:40]}: {result}\n{truth.sum():,.0f} positive of {len(truth):,}")
                axes.spines[["top", "right"]].set_visible(False)
            with replacing(folder / f"{name}.png") as draft:
                figure.savefig(draft, dpi=130)
