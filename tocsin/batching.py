"""Cutting a stream of posts into batches of bounded size."""

from collections.abc import Iterable, Iterator
from typing import Protocol, TypeVar

from tocsin.errors import InputError

_MAX_BATCH_CHARS = 1_000_000


class _Text(Protocol):
    @property
    def text(self) -> str: ...


T = TypeVar("T", bound=_Text)


def batched(posts: Iterable[T], size: int) -> Iterator[list[T]]:
    """A batch closes early when its posts are long. If the input fails, what was read comes out before the error."""
    batch: list[T] = []
    chars = 0
    try:
        for post in posts:
            batch.append(post)
            chars += len(post.text)
            if len(batch) >= size or chars >= _MAX_BATCH_CHARS:
                yield batch
                batch, chars = [], 0
    except InputError:
        if batch:
            yield batch
        raise
    if batch:
        yield batch
