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
from tocsin.streams.hashing import Hasher
from tocsin.streams.plain import open_posts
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
        self.read = 0
        self.share_read: Callable[[], float | None] = lambda: None
        self.skipped: Counter[str] = Counter()
        self.weeks: set[str] = set()

    def check(self) -> None:
        """Refuse a missing file or column before any post is stored. A pipe cannot be opened twice."""
        for path in self._paths:
            if path != STDIN and not path.is_fifo() and not path.is_char_device():
                with open_posts(path, self._options, self._rejects):
                    pass

    def posts(self, hasher: Hasher) -> Iterator[Post]:
        for done, path in enumerate(self._paths):
            with open_posts(path, self._options, self._rejects) as posts:

                def share_read(done: int = done) -> float | None:
                    share = posts.table.share_read()
                    return None if share is None else (done + share) / len(self._paths)

                self.share_read = share_read
                before = self.read
                for entry in posts:
                    self.read = before + entry.number
                    if entry.text:
                        self.weeks.add(week_of_hour(entry.time_ms // HOUR_MS))
                        yield entry.post(hasher)
                    else:
                        self.skipped["no text"] += 1
                self.read = before + posts.rows_read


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
