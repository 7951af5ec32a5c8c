"""How wrong the heads are, over the labels that are known."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from tocsin.model.heads import Head
from tocsin.training.plan import ClassWeights

_POWERS = {ClassWeights.NONE: 0, ClassWeights.ROOT: 0.5, ClassWeights.BALANCED: 1}


def shares(head: Head, targets: Tensor) -> Tensor:
    """A column for each class, "no" and "yes" being the two of a yes-or-no head. All are zero where it is unknown."""
    return (targets if head.classes else torch.cat([1 - targets, targets], 1)).nan_to_num()


def cross_entropy(head: Head, logits: Tensor, wanted: Tensor) -> Tensor:
    """Summed over the posts. `wanted` is as `shares` gives it, weighted or not."""
    log_shares = logits.log_softmax(1) if head.classes else logsigmoid(torch.cat([-logits, logits], 1))
    return -(wanted * log_shares).sum()


def weighted(head: Head, targets: Tensor, draws: Tensor, kind: ClassWeights) -> Tensor:
    """Its `shares` with the rare classes counting for more, and the average label still counting for one."""
    wanted = shares(head, targets)
    seen = (draws[:, None] * wanted).sum(0).clamp_min(1)
    weights = seen ** -_POWERS[kind]
    return wanted * (weights * seen.sum() / (weights * seen).sum()).float()


def minimise(parameters: Sequence[Tensor], loss: Callable[[], Tensor]) -> None:
    """For the small, convex problems."""
    optimiser = torch.optim.LBFGS(parameters, max_iter=300, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimiser.zero_grad()
        torch.autograd.backward(value := loss())
        return value

    optimiser.step(step)  # type: ignore[no-untyped-call]
