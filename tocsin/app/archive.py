"""The files of a replay, as batches."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from tocsin.batching import batched, holding
from tocsin.records import Batch, Deletion, Post
from tocsin.streams.files import PostFile, open_posts
from tocsin.streams.hashing import Hasher
from tocsin.streams.intake import anonymised
from tocsin.streams.rejects import Rejects
from tocsin.tables import STDIN, ReadOptions
from tocsin.weeks import HOUR_MS, now_ms, week_of_hour


class Archive:
    def __init__(self, paths: Sequence[Path], options: ReadOptions, rejects: Rejects) -> None:
        self._paths = paths
        self._options = options
        self._rejects = rejects
        self._opened: list[PostFile] = []
        self.skipped: Counter[str] = Counter()
        self.weeks: set[str] = set()

    def check(self) -> None:
        """Refuse a missing file or column before any post is stored. A pipe cannot be opened twice."""
        for path in self._paths:
            if path != STDIN and not path.is_fifo() and not path.is_char_device():
                with open_posts(path, self._options, self._rejects):
                    pass

    @property
    def read(self) -> int:
        return sum(file.records_read for file in self._opened)

    def share_read(self) -> float | None:
        share = self._opened[-1].share_read()
        return None if share is None else (len(self._opened) - 1 + share) / len(self._paths)

    def _records(self, hasher: Hasher) -> Iterator[Post | Deletion]:
        for path in self._paths:
            with open_posts(path, self._options, self._rejects) as file:
                self._opened.append(file)
                for record in anonymised(file, hasher, self.skipped):
                    if isinstance(record, Post):
                        self.weeks.add(week_of_hour(record.time_ms // HOUR_MS))
                    yield record

    def batches(self, hasher: Hasher, size: int) -> Iterator[Batch]:
        for records in batched(self._records(hasher), size):
            yield holding(Batch(key_fingerprint=hasher.fingerprint(), collected_ms=now_ms(), replayed=True), records)
