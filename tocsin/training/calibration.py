"""Turning each head's scores into probabilities, and choosing its threshold, on posts that training did not see."""

import logging
from collections.abc import Mapping

import numpy as np
import torch
from msgspec.structs import replace
from sklearn.metrics import precision_recall_curve
from torch import Tensor

from tocsin.model.heads import Head, spans
from tocsin.model.network import probabilities
from tocsin.training.learner import Learner
from tocsin.training.losses import cross_entropy, minimise, shares

log = logging.getLogger(__name__)

_LOWEST_THRESHOLD = 0.05


def _platt(head: Head, logits: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """A scale, and a shift for each output. The penalty keeps a few cleanly split posts from giving certainty."""
    log_scale, shift = torch.zeros(1, requires_grad=True), torch.zeros(logits.shape[1], requires_grad=True)
    minimise(
        [log_scale, shift],
        lambda: (
            cross_entropy(head, logits * log_scale.exp() + shift, shares(head, targets))
            + log_scale.square().sum()
            + shift.square().sum() / 4
        ),
    )
    return log_scale.detach().exp(), shift.detach()


def _threshold(scores: Tensor, truth: Tensor) -> float:
    """For calibrated scores, F1 peaks at half its own best value (Lipton et al. 2014).

    That is far steadier than the place of the peak on a small sample.
    """
    precision, recall, _ = precision_recall_curve(truth, scores)
    best = (2 * precision * recall / np.maximum(precision + recall, 1e-9)).max()
    return round(max(float(best) / 2, _LOWEST_THRESHOLD), 2)


def calibrate(learner: Learner, logits: Tensor, targets: Tensor, fewest: Mapping[str, int]) -> None:
    """Fold the calibration of the named heads into their weights, so that serving it costs nothing.

    Each needs so many posts with each of its answers.
    """
    heads, layer = {head.name: head for head in learner.heads}, learner.network.head
    for head, at in spans(learner.heads):
        known = ~targets[:, at.start].isnan()
        if head.name not in fewest:
            continue
        if shares(head, targets[:, at]).sum(0).min() < fewest[head.name]:
            log.warning('Too few validation rows have each answer for "%s" to calibrate it on them.', head.name)
            continue
        scale, shift = _platt(head, logits[known, at], targets[known, at])
        with torch.no_grad():
            layer.weight[at] *= scale.to(learner.device)
            layer.bias[at] = layer.bias[at] * scale.to(learner.device) + shift.to(learner.device)
        if not head.classes:  # a class is flagged when it is likelier than all the others together
            scores = probabilities([replace(head, implies=None)], logits[known, at] * scale + shift)
            heads[head.name] = replace(head, thresholds={head.name: _threshold(scores[:, 0], targets[known, at.start])})
    for name, head in heads.items():
        if head.implies:
            least = heads[head.implies].thresholds[head.implies]
            heads[name] = replace(head, thresholds={name: max(head.thresholds[name], least)})
    learner.set_heads(list(heads.values()))
