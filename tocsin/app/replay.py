"""Runs files through the pipeline and accounts for every record read."""

import logging
import secrets
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from tocsin.agents.failures import Patience
from tocsin.app import parts, wiring
from tocsin.app.archive import Archive
from tocsin.app.hotspots import Hotspot, hotspots
from tocsin.app.upkeep import erase_expired
from tocsin.errors import InputError, StageError, StoreError
from tocsin.records import Batch, Outcome, Unplaced
from tocsin.settings import Settings
from tocsin.store import watch, week_table
from tocsin.store.lease import is_held
from tocsin.store.receipts import Receipts
from tocsin.store.store import Store
from tocsin.store.upkeep import rewrite_daily
from tocsin.streams import envelopes
from tocsin.streams.intake import DELETION
from tocsin.streams.rejects import Rejects
from tocsin.tables import ReadOptions

OnProgress = Callable[[int, float | None], None]
"""Takes the records read, and the share of the input that they are, if that is known."""

# Without a limit, a large archive could sit in a topic until it expired.
_IN_FLIGHT_BATCHES = 128
_GIVE_UP_AFTER_STALLS = 7

log = logging.getLogger(__name__)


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
    models: list[str]
    backend: str
    top_places: list[Hotspot]


def _marked(batches: Iterable[Batch], store: Store, settings: Settings) -> Iterator[Batch]:
    """Tell a later detector, before the posts are stored, that they are history."""
    patience = Patience(_GIVE_UP_AFTER_STALLS * settings.stall_s if settings.kafka else 0)
    for batch in batches:
        latest_ms = max((post.time_ms for post in batch.posts), default=0)
        patience(partial(watch.mark_replayed, store, min(latest_ms, batch.collected_ms)))
        yield batch


def _in_process(tallies: Iterable[Counter[str]], report: Callable[[], None]) -> Counter[str]:
    total: Counter[str] = Counter()
    try:
        for tally in tallies:
            total += tally
            report()
    except InputError as error:
        if not total:
            raise
        raise InputError(
            f"{error} The {total.total():,} posts before it are in the store, and replaying them again is safe."
        ) from None
    return total


def _await_receipts(receipts: Receipts, count: int, stall_s: float) -> None:
    stored, since, stalls = -1, 0.0, 0
    while (now := receipts.stored()) < count:
        if now > stored:
            stored, since, stalls = now, time.monotonic(), 0
        elif time.monotonic() - since > stall_s:
            since, stalls = time.monotonic(), stalls + 1
            if stalls >= _GIVE_UP_AFTER_STALLS:
                raise StageError("The workers store nothing. Run `tocsin doctor`, then replay again, which is safe.")
            log.warning("Waiting for the workers. If none is running, start `tocsin worker all`.")
        time.sleep(0.05)


def _in_cluster(batches: Iterable[Batch], store: Store, settings: Settings, report: Callable[[], None]) -> Counter[str]:
    name, sent = secrets.token_hex(8), 0
    receipts, patience = Receipts(store, name), Patience(for_s=_GIVE_UP_AFTER_STALLS * settings.stall_s)
    with wiring.cluster(settings, Patience()) as cluster:
        for batch in batches:
            for piece in envelopes.split(batch):
                patience(partial(_await_receipts, receipts, sent - _IN_FLIGHT_BATCHES, settings.stall_s))
                patience(partial(cluster.publish, replace(piece, receipt=(name, sent))))
                sent += 1
            report()
    patience(partial(_await_receipts, receipts, sent, settings.stall_s))
    return patience(receipts.tally)


def replay(
    paths: Sequence[Path],
    options: ReadOptions,
    store: Store,
    settings: Settings,
    on_progress: OnProgress = lambda read, share: None,
) -> Account:
    with closing(Rejects(settings.data_dir)) as rejects:
        archive = Archive(paths, options, rejects)
        archive.check()
        if is_held(store, watch.JOB):
            raise StoreError(
                f"{store.place} has a live detector, which would take old posts for news. Stop `tocsin run`, `serve` "
                "or `worker alerts` for the replay, or replay into another store."
            )
        writer = wiring.claim(settings, store)
        erase_expired(store, settings)
        batches = _marked(archive.batches(parts.hasher(settings), settings.batch_size), store, settings)

        def report() -> None:
            on_progress(archive.read, archive.share_read())

        if settings.kafka:
            tally, backend = _in_cluster(batches, store, settings, report), "in the cluster"
        else:
            scorer = parts.scorer(settings)
            pipeline = wiring.pipeline(settings, writer, scorer, Patience())
            tally, backend = _in_process(pipeline.replay(batches), report), scorer.backend.name
    written = {week: model for week, model in store.weeks().items() if week in archive.weeks}
    for week, model in written.items():
        week_table.pack(store, week, model)
    if archive.skipped[DELETION]:
        rewrite_daily(store, now=True)

    def with_outcomes(reasons: Counter[str], *outcomes: str) -> dict[str, int]:
        return dict((reasons + Counter({str(outcome): tally[outcome] for outcome in outcomes})).most_common())

    return Account(
        read=archive.read,
        counted=tally[Outcome.COUNTED],
        duplicate=tally[Outcome.DUPLICATE],
        unplaced=tally[Unplaced.UNKNOWN],
        too_coarse=tally[Unplaced.TOO_COARSE],
        rejected=with_outcomes(rejects.reasons, Outcome.SEALED, Outcome.DEAD),
        skipped=with_outcomes(archive.skipped, Unplaced.OUTSIDE),
        rejects_file=str(rejects.path) if rejects.reasons else None,
        models=sorted(set(map(str, written.values()))),
        backend=backend,
        top_places=hotspots(store, parts.locator(settings), archive.weeks),
    )
