"""Where names become hashes. Every file and every live source passes through here."""

from collections import Counter
from collections.abc import Iterable, Iterator

from tocsin.records import Deletion, Post
from tocsin.streams.hashing import Hasher
from tocsin.streams.items import Item, Removal, Skip

DELETION = "deletion"


def anonymised(items: Iterable[Item], hasher: Hasher, skipped: Counter[str]) -> Iterator[Post | Deletion]:
    """What goes on to the stages. Whatever is no post to count is tallied in `skipped`, by reason."""
    for item in items:
        if isinstance(item, Skip):
            skipped[item.reason] += 1
        elif isinstance(item, Removal):
            skipped[DELETION] += 1
            yield item.deletion(hasher)
        elif item.text:
            yield item.post(hasher)
        else:
            skipped["no text"] += 1
