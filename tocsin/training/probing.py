"""Fitting a head on the encoder as it is. A random head would wreck the encoder in the first steps of fine-tuning."""

import torch
from torch import Tensor

from tocsin.model.heads import Head
from tocsin.training.losses import cross_entropy, minimise

# Of a vector whose length is about one.
_PENALTY = 0.05


def probe(head: Head, vectors: Tensor, wanted: Tensor, weight: Tensor, bias: Tensor) -> tuple[Tensor, Tensor]:
    """Logistic regression, held towards the weights that the head has: few labels move a trained head little."""
    centre = vectors.mean(0)
    spread = (vectors - centre).norm(dim=1).mean().clamp_min(1e-6)
    before, unit = vectors @ weight.T + bias, (vectors - centre) / spread
    turn, shift = torch.zeros_like(weight, requires_grad=True), torch.zeros_like(bias, requires_grad=True)
    minimise(
        [turn, shift],
        lambda: (
            cross_entropy(head, before + unit @ turn.T + shift, wanted)
            + _PENALTY * (turn.square().sum() + shift.square().sum())
        ),
    )
    change = turn.detach() / spread
    return weight + change, bias + shift.detach() - change @ centre
