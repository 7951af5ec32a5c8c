"""Posts that a client sends. They are live posts, and nothing of one that is refused is kept."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from tocsin.agents import metrics
from tocsin.batching import batched, holding
from tocsin.errors import RowError, StoreError
from tocsin.records import Batch, Deletion, Outcome, Post
from tocsin.store.upkeep import oldest_open_week
from tocsin.streams.intake import anonymised, untimely
from tocsin.streams.items import Entry, Item
from tocsin.web.access import Caller, Right
from tocsin.web.service import records
from tocsin.web.site import Site
from tocsin.weeks import HOUR_MS, now_ms, week_of_hour

# The collectors share the pipeline, and get their turn between batches.
_BATCH_POSTS = 256
_REFUSALS: set[str] = {Outcome.SEALED, Outcome.OTHER_MODEL}


class Fate(StrEnum):
    ACCEPTED = "accepted"
    SKIPPED = "skipped"
    REJECTED = "rejected"


class Receipt(Struct, frozen=True):
    record: int
    id: str | None
    status: Fate
    reason: str | None = None
    detail: str | None = None


class Account(Struct, frozen=True):
    records: list[Receipt]
    outcomes: dict[str, int] | None
    """What the store made of the accepted posts. None in a cluster, where they are only published so far."""

    def count(self, fate: Fate) -> int:
        return sum(receipt.status is fate for receipt in self.records)


class _Door:
    """Keeps a receipt for each record, and holds what it lets in until it is sent on."""

    def __init__(self, site: Site) -> None:
        self.receipts: list[Receipt] = []
        self._site = site
        self._now_ms, self._hasher = now_ms(), site.hasher()
        self._oldest = oldest_open_week(self._now_ms, site.settings.seal_after_days)
        self._sealed, self._replayed = site.store.sealed(), site.store.replayed()
        # The store refuses whole weeks, so with a batch to a week its tally tells which records it refused.
        self._weeks: defaultdict[str, dict[int, Post | Deletion]] = defaultdict(dict)

    def _receipt(self, number: int, item: Item) -> Receipt:
        own_id, week = (item.id, week_of_hour(item.time_ms // HOUR_MS)) if isinstance(item, Entry) else (None, "")
        if week in self._sealed:
            return Receipt(number, own_id, Fate.REJECTED, Outcome.SEALED)
        # A replayed week keeps its ids for good, so a post for it still counts once.
        if error := untimely(item, self._now_ms, "" if week in self._replayed else self._oldest):
            return Receipt(number, own_id, Fate.REJECTED, error.reason, error.detail)
        skipped: Counter[str] = Counter()
        if hashed := next(anonymised([item], self._hasher, skipped), None):
            self._weeks[week][len(self.receipts)] = hashed
        return Receipt(number, own_id, Fate.ACCEPTED if hashed else Fate.SKIPPED, next(iter(skipped), None))

    def admit(self, number: int, item: Item | RowError) -> None:
        if isinstance(item, RowError):
            self.receipts.append(Receipt(number, None, Fate.REJECTED, item.reason, item.detail or None))
        else:
            self.receipts.append(self._receipt(number, item))

    def send_on(self) -> Iterator[Counter[str] | None]:
        header = Batch(key_fingerprint=self._hasher.fingerprint(), collected_ms=self._now_ms)
        for held in self._weeks.values():
            for some in batched(held, _BATCH_POSTS):
                tally = self._site.sink(holding(header, map(held.__getitem__, some)))
                for refusal in _REFUSALS.intersection(tally or ()):
                    for at in some:
                        self.receipts[at] = replace(self.receipts[at], status=Fate.REJECTED, reason=refusal)
                yield tally


def ingest(site: Site, caller: Caller, body: bytes) -> Account:
    """Returns only once the accepted posts are durable. After an error, sending them all again is safe."""
    site.keyring.allow(caller, Right.INGEST)
    if site.store.is_exercise():
        raise StoreError("This server shows an exercise, which takes no posts. Send them to `tocsin run` or `serve`.")
    door = _Door(site)
    for number, item in records.read(body):
        door.admit(number, item)
    tallies = list(door.send_on())
    account = Account(door.receipts, None if None in tallies else dict(sum(filter(None, tallies), Counter[str]())))
    for fate, outcome in zip(Fate, ("post", "skipped", "rejected"), strict=True):
        metrics.COLLECTED.labels("api", outcome).inc(account.count(fate))
    return account
