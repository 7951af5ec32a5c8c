"""Runs files through the pipeline and accounts for every record read."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from tocsin.agents.embedded import Pipeline
from tocsin.agents.stages import COUNTED, DUPLICATE
from tocsin.app import parts
from tocsin.app.hotspots import Hotspot, hotspots
from tocsin.batching import batched
from tocsin.errors import InputError
from tocsin.records import Post, Unplaced
from tocsin.settings import Settings
from tocsin.store.identity import Kind
from tocsin.store.store import Store
from tocsin.streams.files import PostFile, open_posts
from tocsin.streams.hashing import Hasher
from tocsin.streams.items import Entry, Skip
from tocsin.streams.rejects import Rejects
from tocsin.tables import STDIN, ReadOptions
from tocsin.weeks import HOUR_MS, week_of_hour

OnProgress = Callable[[int, float | None], None]
"""Takes the records read, and the share of the input that they are, if that is known."""


@dataclass(frozen=True)
class Account:
    """`read` is counted at the files, and the rest where each record ends up, so that their sum is a real check."""

    read: int
    counted: int
    duplicate: int
    unplaced: int
    too_coarse: int
    rejected: dict[str, int]
    skipped: dict[str, int]
    rejects_file: str | None
    model: str
    backend: str
    exercise: bool
    top_places: list[Hotspot]


class _Archive:
    """The posts of several files in turn."""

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

    def posts(self, hasher: Hasher) -> Iterator[Post]:
        for path in self._paths:
            with open_posts(path, self._options, self._rejects) as file:
                self._opened.append(file)
                for item in file:
                    if not isinstance(item, Entry):
                        self.skipped[item.reason if isinstance(item, Skip) else "deletion"] += 1
                    elif not item.text:
                        self.skipped["no text"] += 1
                    else:
                        self.weeks.add(week_of_hour(item.time_ms // HOUR_MS))
                        yield item.post(hasher)


def replay(
    paths: Sequence[Path],
    options: ReadOptions,
    store: Store,
    settings: Settings,
    on_progress: OnProgress = lambda read, share: None,
    kind: Kind = Kind.ARCHIVE,
) -> Account:
    with closing(Rejects(settings.data_dir)) as rejects:
        archive = _Archive(paths, options, rejects)
        archive.check()
        store.require_durable()
        hasher, scorer = parts.hasher(settings), parts.scorer(settings)
        writer = store.writer(scorer.model, hasher.fingerprint(), kind, parts.chosen_grid(settings))
        pipeline = Pipeline(parts.locator(settings), scorer, hasher, writer)
        tally: Counter[str] = Counter()
        try:
            for stored in pipeline.run(batched(archive.posts(hasher), settings.batch_size)):
                tally += stored
                on_progress(archive.read, archive.share_read())
        except InputError as error:
            if not tally:
                raise
            raise InputError(
                f"{error} The {tally.total():,} posts before it are in the store, and replaying them again is safe."
            ) from None
    return Account(
        read=archive.read,
        counted=tally[COUNTED],
        duplicate=tally[DUPLICATE],
        unplaced=tally[Unplaced.UNKNOWN],
        too_coarse=tally[Unplaced.TOO_COARSE],
        rejected=dict(rejects.reasons.most_common()),
        skipped=dict(archive.skipped.most_common()),
        rejects_file=str(rejects.path) if rejects.reasons else None,
        model=str(scorer.model),
        backend=scorer.backend.name,
        exercise=kind is Kind.EXERCISE,
        top_places=hotspots(store, pipeline.locator, archive.weeks),
    )
