"""Cutting a stream of posts into batches of bounded size, and taking batches apart or joining them."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import TypeVar

from msgspec.structs import replace

from tocsin.errors import InputError
from tocsin.records import Batch, Deletion, PlacedPost, Post, ScoredPost, UnplacedPost

_MAX_BATCH_CHARS = 1_000_000


T = TypeVar("T")


def batched(posts: Iterable[T], size: int) -> Iterator[list[T]]:
    """A batch closes early when its posts are long. If the input fails, what was read comes out before the error."""
    batch: list[T] = []
    chars = 0
    try:
        for post in posts:
            batch.append(post)
            chars += len(getattr(post, "text", ""))
            if len(batch) >= size or chars >= _MAX_BATCH_CHARS:
                yield batch
                batch, chars = [], 0
    except InputError:
        if batch:
            yield batch
        raise
    if batch:
        yield batch


Record = Post | PlacedPost | ScoredPost | UnplacedPost | Deletion
_LISTS = {Post: "posts", PlacedPost: "placed", ScoredPost: "scored", UnplacedPost: "unplaced", Deletion: "deletions"}


def records(batch: Batch) -> list[Record]:
    return [record for name in _LISTS.values() for record in getattr(batch, name)]


def post_count(batch: Batch) -> int:
    return len(batch.posts) + len(batch.placed) + len(batch.scored) + len(batch.unplaced)


def holding(batch: Batch, contents: Iterable[Record]) -> Batch:
    """The same batch with other contents."""
    lists: dict[str, list[Record]] = {name: [] for name in _LISTS.values()}
    for record in contents:
        lists[_LISTS[type(record)]].append(record)
    return replace(batch, **lists)


def merged(batches: Iterable[Batch]) -> Iterator[Batch]:
    """Join neighbours that differ only in contents. One with a receipt stays apart, as it is accounted for alone."""
    header = attrgetter("key_fingerprint", "replayed", "covers_from_ms", "receipt", "cell_deg", "model")
    for _, group in groupby(batches, header):
        first, *rest = alike = list(group)
        if not rest or first.receipt:
            yield from alike
        else:
            lists = {name: [record for batch in alike for record in getattr(batch, name)] for name in _LISTS.values()}
            earliest = min(batch.collected_ms for batch in alike)
            yield replace(first, collected_ms=earliest, dead=sum(batch.dead for batch in alike), **lists)
