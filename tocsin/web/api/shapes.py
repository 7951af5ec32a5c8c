"""What the answers of several routes have in common."""

from collections.abc import Callable, Sequence
from typing import Annotated, Generic, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema

from tocsin.alerts.incident import timestamp
from tocsin.errors import InputError

T = TypeVar("T")
S = TypeVar("S")

Time = Annotated[
    str,
    BeforeValidator(lambda time: timestamp(time) if isinstance(time, int) else time),
    WithJsonSchema({"type": "string", "format": "date-time"}),
]
"""Read from milliseconds."""


class Shape(BaseModel):
    """Takes from a record only the fields that it lists, so that none leaves by being added to the record."""

    model_config = ConfigDict(from_attributes=True, use_attribute_docstrings=True, validate_by_name=True)


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)


class Problem(Shape):
    detail: str
    """The cause and the remedy."""


class Page(BaseModel, Generic[T]):
    items: list[T]
    next: str | None = Field(description="Pass it as `cursor` for the next page. Null on the last.")


class Point(Shape):
    """A window. `voices` is null if no source covered it, which is not calm, and the rest until it has a past."""

    start: Time = Field(validation_alias="start_ms")
    voices: int | None
    expected: float | None
    low: int | None
    high: int | None
    """Chance stays between these in 99 windows of 100."""


class Series(Shape):
    cell: int
    signal: str
    window_h: int
    points: list[Point]


def bad_cursor() -> InputError:
    return InputError("The cursor is not one that this list gave. Pass the `next` of the page before, or none.")


def sliced(found: Sequence[S], shape: Callable[[S], T], limit: int, cursor: str | None) -> Page[T]:
    """For a list that is at hand whole, and grows at its end."""
    if cursor and not (cursor.isascii() and cursor.isdecimal()):
        raise bad_cursor()
    stop = (start := int(cursor or 0)) + limit
    return Page(items=list(map(shape, found[start:stop])), next=str(stop) if stop < len(found) else None)
