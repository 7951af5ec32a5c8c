"""Where names become hashes. Every file and every live source passes through here."""

from collections import Counter
from collections.abc import Iterable, Iterator

from tocsin.errors import RowError
from tocsin.records import Deletion, Post
from tocsin.streams.hashing import Hasher
from tocsin.streams.items import Entry, Item, Removal, Skip
from tocsin.weeks import HOUR_MS, week_of_hour

DELETION = "deletion"


def untimely(item: Item, now_ms: int, oldest: str) -> RowError | None:
    """Why a live post is refused. Either kind would mark hours as covered that the feed never saw."""
    if not isinstance(item, Entry):
        return None
    if item.time_ms > now_ms + HOUR_MS:
        return RowError("future-dated", "check the clock, and that its time has a zone")
    if week_of_hour(item.time_ms // HOUR_MS) < oldest:
        return RowError("sealed week", f"live posts before {oldest} are refused. Load history with `tocsin replay`")
    return None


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
