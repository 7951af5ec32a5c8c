"""What the values in a column of labels mean."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from tocsin.errors import InputError, RowError
from tocsin.model.heads import Head, outputs
from tocsin.tables.values import as_optional, shown
from tocsin.training.examples import Label

MAX_CLASSES = 200
_FEWEST_IN_A_CLASS = 3
_ANSWERS = dict.fromkeys(["1", "true", "yes", "y"], 1) | dict.fromkeys(["0", "false", "no", "n"], 0)


def spelling(value: object, column: str) -> str | None:
    """Without what a spreadsheet adds: case, and the decimals of a whole number."""
    if isinstance(value, str) and value.strip() == "None":  # a class, more often than a missing value
        return "none"
    if not (text := as_optional(value, column)):
        return None
    whole, _, decimals = text.replace(",", ".").partition(".")
    return whole if whole.lstrip("-").isdigit() and not decimals.strip("0") else text.casefold()


def _class_name(column: str, value: str) -> str:
    """A bare number would make a poor name for a signal."""
    return f"{column}_{value}" if value.lstrip("-").isdigit() else value


def _head_for(column: str, values: Sequence[str | None]) -> Head:
    """A yes-or-no head if the values are such, or nearly all of them are, and else one with a class for each."""
    counts = Counter(value for value in values if value)
    others = {value: count for value, count in counts.items() if value not in _ANSWERS}
    # A third number may be a rare class. A word among ones and zeros is a slip, which `label` will name.
    are_numbers = all(value.lstrip("-").isdigit() for value in others)
    strays = _FEWEST_IN_A_CLASS if are_numbers else math.inf if {"0", "1"} <= set(counts) else counts.total() / 10
    if sum(others.values()) < min(strays, counts.total() / 2) or not others:
        return Head.of(column)
    if len(counts) > MAX_CLASSES:
        raise InputError(
            f'"{column}" has {len(counts):,} different values, and a label may have {MAX_CLASSES} classes.'
        )
    if (rare := counts.most_common()[-1])[1] < _FEWEST_IN_A_CLASS:
        raise InputError(
            f'"{column}" is {shown(rare[0])} in only {rare[1]} of its rows, the first being row '
            f"{values.index(rare[0]) + 1}. Correct or empty those: a class needs {_FEWEST_IN_A_CLASS}."
        )
    return Head.of(column, sorted(_class_name(column, value) for value in counts))


def _has_named_classes(head: Head) -> bool:
    return bool(head.classes) and not any(
        name.casefold().startswith(f"{head.name.casefold()}_") for name in head.classes
    )


def heads_for(columns: Mapping[str, Sequence[str | None]], known: Sequence[Head]) -> list[Head]:
    """For each column, the known head of its name, or a new one. Classes whose names are taken get their column's."""
    by_name = {head.name: head for head in known}
    for head in known:
        places = {int(value) for value in columns.get(head.name, ()) if value and value.isdecimal()}
        if _has_named_classes(head) and places and max(places) < len(head.classes) - 1:
            raise InputError(
                f'"{head.name}" stops at {max(places)}, so its numbers may not stand for {", ".join(head.classes)} '
                f"in that order from 0. Write the names."
            )
    new = [_head_for(name, values) for name, values in columns.items() if name not in by_name]
    uses = Counter(outputs([*known, *new]))
    for head in new:
        is_taken = any(uses[name] > 1 for name in head.classes)
        by_name[head.name] = Head.of(head.name, [f"{head.name}_{name}" for name in head.classes]) if is_taken else head
    return [by_name[name] for name in columns]


def label(head: Head, value: str | None) -> Label:
    """A class goes by its name, or by its place among the head's classes, from 0."""
    if value is None:
        return None
    if not head.classes:
        if value not in _ANSWERS:
            raise RowError("bad label", f'"{head.name}" is {shown(value)}. Write 1, 0, or nothing if it is not known')
        return _ANSWERS[value]
    names = {name.casefold(): name for name in head.classes}
    if _has_named_classes(head):
        names = {str(place): name for place, name in enumerate(head.classes)} | names
    if found := names.get(value) or names.get(f"{head.name.casefold()}_{value}"):
        return found
    raise RowError("bad label", f'"{head.name}" is {shown(value)}. Its classes are {", ".join(head.classes)}')
