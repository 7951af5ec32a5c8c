"""Format 1 of the store. docs/store.md says what each key holds."""

from tocsin.weeks import hours_of

FORMAT = 1
PREFIX = "tocsin:"
META = f"{PREFIX}meta"
WEEKS = f"{PREFIX}weeks"
SEALED = f"{PREFIX}sealed"
REPLAYED = f"{PREFIX}replayed"
SHARES = f"{PREFIX}coordinated"
FEEDS = f"{PREFIX}feeds"
REWRITTEN = f"{PREFIX}rewritten"
# Each of these three is followed by a post's key, its alias or an author's pseudonym.
EVIDENCE = f"{PREFIX}evidence:"
OWNS = f"{PREFIX}owns:"
TOMBSTONE = f"{PREFIX}gone:"

# Redis packs a set of integers at 8 bytes each, against about 42, but only while the set is small.
_SHARDS = 256


def cells(week: str) -> str:
    return f"{PREFIX}{week}:cells"


def table(week: str) -> str:
    return f"{PREFIX}{week}:table"


def placed_ids(week: str, key: int) -> str:
    return f"{PREFIX}{week}:placed:{key % _SHARDS}"


def unplaced_ids(week: str, key: int) -> str:
    return f"{PREFIX}{week}:unplaced:{key % _SHARDS}"


def marks(week: str, mark: int) -> str:
    return f"{PREFIX}{week}:marks:{mark % _SHARDS}"


def until_sealed(week: str) -> list[str]:
    """All that sealing removes."""
    ids = [name(week, shard) for name in (placed_ids, unplaced_ids, marks) for shard in range(_SHARDS)]
    return ids + [name(hour) for name in (flagged_traces, other_traces) for hour in hours_of(week)]


def flag_counts(week: str) -> str:
    return f"{PREFIX}{week}:flagged"


def coverage(week: str) -> str:
    return f"{PREFIX}{week}:coverage"


def dropped(week: str) -> str:
    return f"{PREFIX}{week}:dropped"


def volume(hour: int, source: str) -> str:
    return f"{PREFIX}hour:{hour}:volume:{source}"


def replayed_volumes(week: str) -> str:
    return f"{PREFIX}{week}:volumes"


def hour_posts(hour: int) -> str:
    return f"{PREFIX}hour:{hour}:posts"


def hour_flags(hour: int) -> str:
    return f"{PREFIX}hour:{hour}:flags"


def flagged_traces(hour: int) -> str:
    return f"{PREFIX}hour:{hour}:traces:flagged"


def other_traces(hour: int) -> str:
    return f"{PREFIX}hour:{hour}:traces:other"


def receipts(replay: str) -> str:
    return f"{PREFIX}replay:{replay}"
