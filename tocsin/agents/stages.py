"""Locate, score, aggregate."""

from collections import Counter
from collections.abc import Sequence

from tocsin.geo.grid import Grid
from tocsin.geo.locator import Locator
from tocsin.model.cleaning import wording
from tocsin.model.scorer import Scorer
from tocsin.records import Location, PlacedPost, Post, ScoredPost, UnplacedPost
from tocsin.store.writer import Writer
from tocsin.streams.hashing import Hasher

COUNTED = "counted"
DUPLICATE = "duplicate"


def locate(posts: Sequence[Post], locator: Locator, grid: Grid) -> tuple[list[PlacedPost], list[UnplacedPost]]:
    """Put each post in a grid cell, dropping its exact coordinates, or else drop all but its time."""
    placed, unplaced = [], []
    for post in posts:
        where = locator.locate(post.text, post.clues)
        if isinstance(where, Location):
            cell = grid.cell(where.lat, where.lon)
            placed.append(PlacedPost(post.key, post.source, post.time_ms, post.author, post.text, cell, where.basis))
        else:
            unplaced.append(UnplacedPost(post.key, post.source, post.time_ms, where))
    return placed, unplaced


def score(posts: Sequence[PlacedPost], scorer: Scorer, hasher: Hasher) -> list[ScoredPost]:
    """Score each post, dropping its text."""
    return [
        ScoredPost(
            post.key,
            post.source,
            post.time_ms,
            post.author,
            hasher("wording", wording(post.text)),
            post.cell,
            post.basis,
            scores,
        )
        for post, scores in zip(posts, scorer.score([post.text for post in posts]), strict=True)
    ]


def aggregate(posts: Sequence[ScoredPost], unplaced: Sequence[UnplacedPost], writer: Writer) -> Counter[str]:
    """Add the posts to the store, and tally what became of them."""
    outcomes = [COUNTED] * len(posts) + [post.reason.value for post in unplaced]
    new = writer.write(posts, unplaced)
    return Counter(outcome if is_new else DUPLICATE for outcome, is_new in zip(outcomes, new, strict=True))
