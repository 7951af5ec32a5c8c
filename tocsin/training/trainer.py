"""From examples to a calibrated bundle."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec
import numpy as np
import torch
from filelock import FileLock, Timeout
from sklearn.metrics import average_precision_score
from torch import Tensor

from tocsin.errors import InputError, ModelError
from tocsin.files import replacing
from tocsin.model.bundle import check_output
from tocsin.model.heads import Head, spans
from tocsin.model.network import probabilities
from tocsin.training.calibration import calibrate
from tocsin.training.checkpoints import Checkpoints
from tocsin.training.examples import Examples
from tocsin.training.fitting import Lesson, fit
from tocsin.training.learner import Learner, Tokens
from tocsin.training.losses import weighted
from tocsin.training.plan import ClassWeights, Plan
from tocsin.training.probing import probe

log = logging.getLogger(__name__)

_POSTS_TO_START_A_HEAD = 500
_ANSWERS_TO_CALIBRATE_AGAIN = 20
_POSTS_TO_A_CHECKPOINT = 10_000


@contextmanager
def _workshop(out: Path) -> Iterator[Path]:
    """A folder for checkpoints beside the output. It stays unless the run ends well."""
    folder = out.with_name(f"{out.name}.tocsin-checkpoints")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / "lock", timeout=0):
            yield folder
            shutil.rmtree(folder)
    except Timeout:
        raise InputError(f"Another command is training {out}. Wait for it, or choose another folder.") from None
    except torch.OutOfMemoryError:
        raise ModelError("The GPU ran out of memory. Pass a lower --batch-size or --window-tokens.") from None


def _inputs(learner: Learner, sets: Sequence[Examples], *choices: object) -> Iterator[bytes]:
    yield msgspec.json.encode([learner.bundle, *choices])
    yield from (parameter.detach().cpu().numpy().tobytes() for parameter in learner.trained().values())
    for examples in sets:
        yield from (msgspec.json.encode(examples.texts), examples.targets.tobytes(), examples.draws.tobytes())


def _teach(teacher: Learner, tokens: Sequence[Tokens], checkpoints: Checkpoints) -> Tensor:
    parts = []
    for start in range(0, len(tokens), _POSTS_TO_A_CHECKPOINT):
        if (part := checkpoints.read(f"teacher{start}")) is None:
            part = teacher.embed(tokens[start : start + _POSTS_TO_A_CHECKPOINT]).half()
            checkpoints.write(f"teacher{start}", part)
            log.info("The starting model has read %d of %d texts.", start + len(part), len(tokens))
        parts.append(part)
    return torch.cat(parts)


def _start_heads(learner: Learner, lesson: Lesson, names: set[str], most_posts: int | None) -> None:
    layer, rng = learner.network.head, np.random.default_rng(0)
    order = torch.from_numpy(rng.permutation(len(lesson.tokens)))
    chosen = [
        (head, at, wanted, order[wanted[order].any(1)][:most_posts])
        for (head, at), wanted in zip(spans(learner.heads), lesson.wanted, strict=True)
        if head.name in names
    ]
    if not chosen:
        return
    needed = torch.unique(torch.cat([rows for *_, rows in chosen]))
    vectors = learner.embed([lesson.tokens[row] for row in needed])
    for head, at, wanted, rows in chosen:
        weight, bias = layer.weight.data[at], layer.bias.data[at]
        fitted = probe(head, vectors[torch.searchsorted(needed, rows)], wanted[rows], weight.cpu(), bias.cpu())
        weight[:], bias[:] = fitted


def _merit(heads: Sequence[Head], logits: Tensor, targets: Tensor) -> float:
    """Average precision, averaged over each head's outputs and then over the heads."""
    scores, merits = probabilities(heads, logits), []
    for _, at in spans(heads):
        known = ~targets[:, at.start].isnan()
        pairs = [(truth, score) for truth, score in zip(targets[known, at].T, scores[known, at].T, strict=True)]
        if precisions := [average_precision_score(truth, score) for truth, score in pairs if truth.any()]:
            merits.append(np.mean(precisions))
    return float(np.mean(merits)) if merits else 0


def train(
    learner: Learner, training: Examples, validation: Examples, plan: Plan, out: Path, layers: int | None = None
) -> None:
    """Fit the examples' heads, keep the learner's others, and write the bundle.

    With `layers`, the learner is first the teacher of its own first layers, which are all that the bundle keeps.
    """
    taught = {head.name for head in training.heads}
    had = {head.name for head in learner.heads}
    with _workshop(out) as folder:
        learner.set_heads([*learner.heads, *(head for head in training.heads if head.name not in had)])
        checkpoints = Checkpoints(folder, _inputs(learner, [training, validation], training.heads, plan, layers))
        heads = learner.heads
        tokens = [windows[0] for windows in learner.windows(training.texts)]
        targets, draws = torch.tensor(training.under(heads).targets), torch.tensor(training.draws)
        vectors = None
        if layers or (had and np.isnan(training.targets).all(1).any()):
            # What the model said before becomes a label wherever there is none, so that it is not forgotten.
            vectors = _teach(learner, tokens, checkpoints)
            said = probabilities(heads, learner.read(vectors.float()))
            said[:, [head.name not in had for head in heads for _ in head.outputs]] = torch.nan
            # A student learns from both; a model that is being corrected, from the label alone.
            targets = torch.stack([targets, said]).nanmean(0) if layers else targets.where(~targets.isnan(), said)
        # Weights would shift a head that is calibrated already, and there may be too few posts to do that again.
        kinds = [ClassWeights.NONE if head.name in had else plan.class_weights for head in heads]
        wanted = [
            weighted(head, targets[:, at], draws, kind) for (head, at), kind in zip(spans(heads), kinds, strict=True)
        ]
        lesson = Lesson(tokens, wanted, training.draws, vectors if layers else None)
        held_out, truth = learner.windows(validation.texts), torch.tensor(validation.under(heads).targets)

        if layers:
            learner.shorten(layers)
        if plan.epochs:
            _start_heads(learner, lesson, taught - had, _POSTS_TO_START_A_HEAD)
            fit(learner, lesson, plan, lambda: _merit(heads, learner.logits(held_out), truth), checkpoints)
        else:
            _start_heads(learner, lesson, taught, None)
        fewest = {name: _ANSWERS_TO_CALIBRATE_AGAIN if name in had else 1 for name in taught}
        calibrate(learner, learner.logits(held_out), truth, fewest)
        check_output(out)  # again, as hours may have passed
        with replacing(out) as draft:
            learner.save(draft, out.name)
