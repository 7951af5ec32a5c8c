import numpy as np
import pytest
from sklearn import metrics

from tocsin.training.evaluation import broken_down
from tocsin.training.metrics import Predictions, measure


def predictions(truth, scores, copies=None):
    truth, scores = np.array(truth, float), np.array(scores, float)
    copies = np.arange(len(truth)) if copies is None else copies
    return Predictions("abcd"[: truth.shape[1]], truth, scores, scores >= 0.5, copies)


def by_label(given):
    return {row["label"]: row for row in measure(given)}


def noisy(posts, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.random((posts, 3)) < [0.5, 0.2, 0.1]
    return truth, (0.3 * truth + 0.7 * rng.random(truth.shape)).round(1)


def test_the_example_in_mendietas_figure_3_9():
    truth = [[0, 1, 1, 1], [0, 0, 1, 0], [1, 1, 0, 0]]
    micro = by_label(predictions(truth, [[0.2, 0.6, 0.1, 0.8], [0.4, 0.9, 0.8, 0.6], [0.8, 0.4, 0.5, 0.7]]))["micro"]
    assert [round(micro[name], 2) for name in ("precision", "recall", "f1")] == [0.5, 0.67, 0.57]


@pytest.mark.parametrize("average", ["micro", "macro", "weighted"])
def test_averages_equal_scikit_learns_with_tied_scores(average):
    truth, scores = noisy(300)
    row = by_label(predictions(truth, scores))[average]
    expected = [
        *metrics.precision_recall_fscore_support(truth, scores >= 0.5, average=average)[:3],
        metrics.roc_auc_score(truth, scores, average=average),
        metrics.average_precision_score(truth, scores, average=average),
    ]
    assert [row[name] for name in ("precision", "recall", "f1", "roc_auc", "ap")] == pytest.approx(expected, abs=1e-4)


def test_unknown_answers_are_left_out_and_meaningless_measures_are_empty():
    rows = by_label(predictions([[1, 0, np.nan], [np.nan, 0, np.nan], [0, 0, np.nan]], [[0.9] * 3, [0.9] * 3, [0] * 3]))
    assert (rows["a"]["posts"], rows["a"]["precision"], rows["a"]["base_rate"]) == (2, 1, 0.5)
    assert (rows["b"]["precision"], rows["b"]["recall"], rows["b"]["roc_auc"]) == (0, None, None)
    assert "c" not in rows


def test_intervals_narrow_with_more_posts_but_not_with_copies():
    def width(truth, scores, copies=None):
        row = by_label(predictions(truth, scores, copies))["a"]
        assert row["f1_low"] < row["f1"] < row["f1_high"]
        return row["f1_high"] - row["f1_low"]

    few, copies = noisy(100), np.arange(900) % 100
    assert width(*noisy(900)) < width(*few) / 2
    assert width(few[0][copies], few[1][copies], copies) == pytest.approx(width(*few), rel=0.15)


def test_a_breakdown_measures_each_part():
    rows = broken_down(predictions([[1], [0], [1], [0]], [[1], [0], [0], [1]]), "lang", ["en", "en", None, None])
    assert {row["lang"]: row["f1"] for row in rows if row["label"] == "a"} == {"all": 0.5, "en": 1, "unknown": 0}
