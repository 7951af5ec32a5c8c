"""What the scorer needs from whatever runs the network."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]
"""Posts × tokens, with `PADDING` after the end of a shorter post."""
Scores = NDArray[np.float32]
"""Posts × signals."""

PADDING = -1


class Backend(Protocol):
    name: str
    length_step: int
    """A post is padded to a multiple of this, so its padding never depends on its neighbours."""
    token_budget: int
    """A batch holds at most this many tokens, or else one post."""

    def run(self, batches: Sequence[Ids]) -> list[Scores]:
        """Blocks until all are scored. Not to be called from two threads at once."""
        ...


def batch_posts(token_budget: int, length: int) -> int:
    return max(token_budget // length, 1)
