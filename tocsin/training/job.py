"""`tocsin train`: from a user's table to a bundle."""

import logging
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tocsin.errors import InputError
from tocsin.model.bundle import BUNDLE_FILE, DEFAULT_ENCODER, Bundle, check_output
from tocsin.model.heads import Head, outputs
from tocsin.model.loading import uses_cuda
from tocsin.model.source import resolve
from tocsin.records import Device
from tocsin.tables import ReadOptions
from tocsin.training.default.made import written_posts
from tocsin.training.examples import Examples
from tocsin.training.labelled import read_labelled
from tocsin.training.metrics import AVERAGES
from tocsin.training.plan import WINDOW_TOKENS, Plan, Split
from tocsin.training.splits import Side, split

log = logging.getLogger(__name__)

_POSTS_TO_REHEARSE = 1500


@dataclass(frozen=True, kw_only=True)
class Job:
    file: Path
    labels: Sequence[str]
    options: ReadOptions
    out: Path
    plan: Plan
    encoder: str | None = None
    model: str | None = None
    layers: int | None = None
    window_tokens: int = WINDOW_TOKENS
    unlabelled: Path | None = None
    split: Split | None = None
    gap_days: int = 0

    def __post_init__(self) -> None:
        if self.model and self.encoder:
            raise InputError("Pass either --encoder, to start afresh, or --model, to keep a model's signals.")
        if self.model and self.layers and not self.plan.epochs:
            raise InputError("Distilling into fewer --layers needs --epochs of at least 1.")
        if self.unlabelled and not self.model:
            raise InputError("--unlabelled needs --model, whose answers on those posts are kept.")


def _check_names(had: Sequence[Head], new: Sequence[Head]) -> None:
    for head in had:
        if taken := [each.name for each in new if each.name in head.classes]:
            raise InputError(f'"{taken[0]}" is a class of "{head.name}". Label that column, or rename this one.')
    heads = [*had, *new]
    names = Counter([*AVERAGES, *outputs(heads), *(head.name for head in heads if head.classes)])
    if twice := [name for name, count in names.items() if count > 1]:
        raise InputError(f'The name "{twice[0]}" is taken. Rename that label or class in the file.')


def _check_answers(file: str, training: Examples) -> None:
    """From false alarms alone, a model would learn to flag nothing."""
    for output, answers in zip(outputs(training.heads), training.targets.T, strict=True):
        if not {0, 1} <= set(answers):
            raise InputError(
                f'The training rows of {file} need posts that are "{output}" and posts that are not. '
                f"Label more, or pass another --split."
            )


def _unlabelled(job: Job, heads: Sequence[Head]) -> Examples:
    """More texts on which to keep, or to copy, the starting model's answers."""
    texts = [post.text for post in random.Random(job.plan.seed).sample(written_posts(), _POSTS_TO_REHEARSE)]
    if job.unlabelled:
        columns = {"text": name} if (name := job.options.columns.get("text")) else {}
        texts += read_labelled(job.unlabelled, [], replace(job.options, columns=columns)).examples.texts
    return Examples.of(heads, ((text, {}) for text in texts))


def run(job: Job, device: Device) -> Examples:
    """Returns the test rows, which played no part."""
    start = Path(resolve(job.model)) if job.model else None
    if start and not (start / BUNDLE_FILE).is_file():
        raise InputError(f"{job.model} is not a model that tocsin train made. To start from it, pass it as --encoder.")
    check_output(job.out)
    had: Sequence[Head] = ()
    if start:
        had = (bundle := Bundle.read(start)).heads
        bundle.check_layers(job.layers)
    table = read_labelled(job.file, job.labels, job.options, had)
    _check_names(had, [head for head in table.examples.heads if head not in had])
    kind, rows = split(table, job.split, job.gap_days, job.plan.seed)
    training, validation, test = (table.examples[rows[side]] for side in Side)
    log.info("Split by %s: %d rows to train on, %d to validate and %d to test.", kind, *map(len, rows.values()))
    _check_answers(table.name, training)
    training = training[np.flatnonzero(~np.isnan(training.targets).all(1))]
    if had and (job.plan.epochs or any(head in had for head in training.heads)):
        training += _unlabelled(job, training.heads)

    # Bad input is refused above, before the seconds that torch takes to load.
    from tocsin.training.learner import Learner
    from tocsin.training.trainer import train

    place = "cuda" if uses_cuda(device) else "cpu"
    if start:
        train(Learner.from_bundle(start).to(place), training, validation, job.plan, job.out, job.layers)
    else:
        learner = Learner.from_encoder(resolve(job.encoder or DEFAULT_ENCODER), job.window_tokens)
        learner.shorten(job.layers or learner.bundle.layers)
        train(learner.to(place), training, validation, job.plan, job.out)
    return test
