"""Locating and scoring. Each leaves alone what is not its own, so a dead letter can start again from the first."""

from functools import lru_cache

from msgspec.structs import replace

from tocsin.agents.area import Area
from tocsin.agents.imprints import Imprinter
from tocsin.geo.grid import Grid
from tocsin.geo.locator import Locator
from tocsin.model.cleaning import wording
from tocsin.model.scorer import Scorer
from tocsin.records import Batch, Location, PlacedPost, ScoredPost, Unplaced, UnplacedPost
from tocsin.streams.hashing import Hasher

# One for each key, since it remembers the words that it has hashed.
_imprinter = lru_cache(1)(Imprinter)


def locate(batch: Batch, locator: Locator, grid: Grid, area: Area | None) -> Batch:
    """Put each post in a grid cell, dropping its exact coordinates, or else drop all but its time."""
    placed, unplaced = list(batch.placed), list(batch.unplaced)
    places = locator.locate_many([post.text for post in batch.posts], [post.clues for post in batch.posts])
    for post, where in zip(batch.posts, places, strict=True):
        if not isinstance(where, Location):
            unplaced.append(UnplacedPost(post.key, post.source, post.time_ms, where))
            continue
        cell = grid.cell(where.lat, where.lon)
        if area and not area.holds(where):
            unplaced.append(UnplacedPost(post.key, post.source, post.time_ms, Unplaced.OUTSIDE, cell))
        else:
            said = post.key, post.source, post.time_ms, post.author, post.text
            placed.append(PlacedPost(*said, cell, where.basis, post.alias, post.repost, post.links))
    return replace(batch, posts=[], placed=placed, unplaced=unplaced, cell_deg=batch.cell_deg or grid.cell_deg)


def score(batch: Batch, scorer: Scorer, hasher: Hasher) -> Batch:
    """Score each placed post, dropping its text unless it is flagged."""
    texts, imprints = [post.text for post in batch.placed], _imprinter(hasher)(batch.placed)
    scored = [
        ScoredPost(
            key=post.key,
            source=post.source,
            time_ms=post.time_ms,
            author=post.author,
            wording=hasher("wording", wording(post.text)),
            cell=post.cell,
            basis=post.basis,
            scores=scores,
            evidence=post.text if scorer.model.is_evidence(scores) else None,
            alias=post.alias,
            imprint=imprint,
        )
        for post, scores, imprint in zip(batch.placed, scorer.score(texts), imprints, strict=True)
    ]
    return replace(batch, placed=[], scored=batch.scored + scored, model=batch.model or scorer.model)
