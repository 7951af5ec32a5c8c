"""A served model's answers beside a table's labels."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tocsin.errors import InputError
from tocsin.model.cleaning import wording
from tocsin.model.heads import Head, outputs, spans
from tocsin.model.scorer import Scorer
from tocsin.tables import ReadOptions
from tocsin.training.examples import Examples
from tocsin.training.labelled import Labelled, read_labelled
from tocsin.training.metrics import Floats, Predictions, measure
from tocsin.training.splits import numbered

MAX_BREAKDOWN = 200
_POSTS_AT_ONCE = 4096


def questions(heads: Sequence[Head]) -> list[Head]:
    """What a column can hold: a head's answers, or yes or no for a class that is a signal, such as `negative`."""
    classes = [Head(signal, {signal: cut}) for head in heads if head.classes for signal, cut in head.thresholds.items()]
    return [*heads, *classes]


def read_for(
    path: Path, heads: Sequence[Head], names: Sequence[str] | None, options: ReadOptions, by: str | None = None
) -> Labelled:
    asked = questions(heads)
    listed = ", ".join(head.name for head in asked)
    if unknown := [name for name in names or () if name not in {head.name for head in asked}]:
        raise InputError(f'The model has no label "{unknown[0]}". It has: {listed}.')
    table = read_labelled(path, names, options, asked, [by] if by else [])
    if not table.examples.heads:
        raise InputError(
            f"{table.name} has no column named for a label of the model ({listed}). "
            f"Pass --column {heads[0].name}=NAME to say which one to use."
        )
    if by and not table.has(by):
        raise InputError(f'{table.name} has no "{by}" column to break the figures down by.')
    return table


def _flags(head: Head, scores: Floats, thresholds: Mapping[str, float]) -> NDArray[np.bool_]:
    if head.classes:
        return np.array(scores.argmax(1)[:, None] == np.arange(len(head.classes)), np.bool_)
    return scores >= thresholds[head.name]


def predict(scorer: Scorer, examples: Examples) -> Predictions:
    texts, names = examples.texts, outputs(examples.heads)
    scores = np.concatenate(
        [scorer.outputs(texts[start : start + _POSTS_AT_ONCE]) for start in range(0, len(texts), _POSTS_AT_ONCE)]
    )[:, [outputs(scorer.heads).index(name) for name in names]]
    flags = np.hstack([_flags(head, scores[:, at], scorer.model.thresholds) for head, at in spans(examples.heads)])
    # A class that the table has both ways, in its head's column and in one of its own, is measured once.
    once = [names.index(name) for name in dict.fromkeys(names)]
    copies = numbered([wording(text) for text in texts])
    return Predictions([names[at] for at in once], examples.targets[:, once], scores[:, once], flags[:, once], copies)


def broken_down(predictions: Predictions, by: str, values: Sequence[str | None]) -> list[dict[str, object]]:
    """The rows for all posts, and then for each value."""
    column = np.array([value or "unknown" for value in values], object)
    if len(kinds := sorted(set(column))) > MAX_BREAKDOWN:
        raise InputError(f'"{by}" has {len(kinds):,} different values, and --by takes up to {MAX_BREAKDOWN}.')
    parts = [("all", predictions), *((kind, predictions[np.flatnonzero(column == kind)]) for kind in kinds)]
    return [{f"by_{by}" if by in row else by: kind} | row for kind, part in parts for row in measure(part)]
