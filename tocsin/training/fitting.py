"""The loop that fine-tunes an encoder and its heads."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from tocsin.errors import ModelError
from tocsin.model.heads import spans
from tocsin.training.checkpoints import Checkpoints
from tocsin.training.examples import Rows
from tocsin.training.learner import Learner, Tokens
from tocsin.training.losses import cross_entropy
from tocsin.training.plan import Plan

log = logging.getLogger(__name__)

_WARM_UP = 0.05
_BATCHES_SORTED_TOGETHER = 64
_CHECKPOINT_S = 60
# Matching the teacher's vectors tells a student far more about each post than its few scores do.
_VECTOR_WEIGHT = 4


@dataclass(frozen=True)
class Lesson:
    tokens: Sequence[Tokens]
    wanted: Sequence[Tensor]
    """For each head, as `losses.weighted` gives it."""
    draws: NDArray[np.float64]
    vectors: Tensor | None = None
    """A teacher's, to be matched."""


def _epoch(lesson: Lesson, plan: Plan, epoch: int) -> list[Rows]:
    """Shuffled batches, each of texts of about one length."""
    rng = np.random.default_rng([plan.seed, epoch])
    # Each text keeps its phase from epoch to epoch, so one drawn a third of the time is seen once in three epochs.
    phase = np.random.default_rng(plan.seed).random(len(lesson.draws))
    times = np.floor(phase + lesson.draws * (epoch + 1)) - np.floor(phase + lesson.draws * epoch)
    rows = rng.permutation(np.repeat(np.arange(len(times)), times.astype(int)))
    batches, span = [], plan.batch_size * _BATCHES_SORTED_TOGETHER
    for start in range(0, len(rows), span):
        part = np.array(sorted(rows[start : start + span], key=lambda row: len(lesson.tokens[row])))
        batches += np.array_split(part, -(-len(part) // plan.batch_size))
    return [batches[at] for at in rng.permutation(len(batches))]


def _masked(learner: Learner, ids: Tensor, mask: Tensor, share: float) -> Tensor:
    found = (learner.tokenizer.token_to_id(token) for token in ("<mask>", "[MASK]", "<unk>", "[UNK]"))
    if (blank := next((token for token in found if token is not None), None)) is None:
        return ids
    positions = torch.arange(ids.shape[1], device=ids.device)
    words = (positions > 0) & (positions < mask.sum(1, keepdim=True) - 1)
    return ids.masked_fill(words & (torch.rand(ids.shape, device=ids.device) < share), blank)


def _loss(learner: Learner, lesson: Lesson, rows: Rows, masking: float, spread: float) -> Tensor:
    ids, mask = learner.padded([lesson.tokens[row] for row in rows])
    with learner.fast_arithmetic():
        vectors = learner.network.pooled(_masked(learner, ids, mask, masking), mask).float()
    logits = learner.network.head(vectors)
    losses = [
        cross_entropy(head, logits[:, at], wanted[rows].to(learner.device))
        for (head, at), wanted in zip(spans(learner.heads), lesson.wanted, strict=True)
    ]
    if lesson.vectors is not None:
        losses.append(_VECTOR_WEIGHT * (vectors - lesson.vectors[rows].to(learner.device)).square().sum() / spread)
    return torch.stack(losses).sum() / len(rows)


def _copy(parameters: dict[str, nn.Parameter]) -> dict[str, Tensor]:
    return {name: parameter.detach().cpu().clone() for name, parameter in parameters.items()}


def fit(learner: Learner, lesson: Lesson, plan: Plan, merit: Callable[[], float], checkpoints: Checkpoints) -> None:
    """Leaves the learner as it was after the epoch of highest merit."""
    parameters, network = learner.trained(), learner.network
    optimiser = torch.optim.AdamW(parameters.values(), plan.learning_rate, fused=True)
    epochs = [_epoch(lesson, plan, epoch) for epoch in range(plan.epochs)]
    steps = [(epoch, rows, rows is batches[-1]) for epoch, batches in enumerate(epochs, 1) for rows in batches]
    spread = 1.0 if lesson.vectors is None else float(lesson.vectors[:10_000].float().var(0).sum())
    done, best_merit, best = 0, -np.inf, _copy(parameters)
    if saved := checkpoints.read("fitting"):
        done, best_merit, best, weights, moments = saved
        network.load_state_dict(weights, strict=False)
        optimiser.load_state_dict(moments)
        log.info("Resuming after step %d of %d.", done, len(steps))

    losses, saved_at = [], time.monotonic()
    for step, (epoch, rows, ends_epoch) in enumerate(steps[done:], done + 1):
        torch.manual_seed(plan.seed * 2**32 + step)  # so that a resumed run draws what an unbroken one does
        ramp = min(step / (_WARM_UP * len(steps)), 1, (len(steps) + 1 - step) / ((1 - _WARM_UP) * len(steps)))
        optimiser.param_groups[0]["lr"] = plan.learning_rate * ramp
        network.train(plan.dropout)
        optimiser.zero_grad()
        torch.autograd.backward(loss := _loss(learner, lesson, rows, plan.masking, spread))
        if not nn.utils.clip_grad_norm_(parameters.values(), 1.0).isfinite():
            raise ModelError(f"Training diverged at step {step}. Pass a lower --learning-rate.")
        optimiser.step()
        losses.append(loss.item())
        note = ""
        if ends_epoch:
            note = f" Validation score {(reached := merit()):.4f}."
            if reached >= best_merit:
                best_merit, best = reached, _copy(parameters)
        if ends_epoch or time.monotonic() - saved_at > _CHECKPOINT_S:
            checkpoints.write("fitting", (step, best_merit, best, _copy(parameters), optimiser.state_dict()))
            log.info("Epoch %d, step %d of %d: loss %.3f.%s", epoch, step, len(steps), np.mean(losses), note)
            losses, saved_at = [], time.monotonic()
    network.load_state_dict(best, strict=False)
    network.eval()
