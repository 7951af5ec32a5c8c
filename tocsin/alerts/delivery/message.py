"""What a notification says, given what its subscriber already knows."""

from collections.abc import Iterable
from enum import StrEnum

from msgspec import Struct

from tocsin.alerts.delivery.outbox import Entry, Period, Reference, Told
from tocsin.alerts.incident import Change, Incident, Kind, Notice, Status, Verdict
from tocsin.weeks import HOUR_MS

CANCELS = frozenset({Change.WITHDRAWN, Change.RETRACTED})
LATE_MS = 15 * 60_000
_OLD_POSTS_MS = 2 * HOUR_MS
_REFERENCES_KEPT = 100


def stands(incident: Incident) -> bool:
    """It is open, and no officer has set it aside."""
    return incident.status is Status.OPEN and incident.verdict not in (Verdict.DISMISSED, Verdict.RETRACTED)


class Step(StrEnum):
    NEW = "new"
    UPDATE = "update"
    CANCEL = "cancel"


class Item(Struct, frozen=True):
    notice: Notice
    references: tuple[Reference, ...] = ()
    """The earlier messages about the incident."""
    late: bool = False
    superseded: bool = False
    """A later message about the incident is already waiting."""
    unchanged: bool = False
    """It is in a digest only because it is still open."""

    @property
    def step(self) -> Step:
        return Step.CANCEL if self.notice.change in CANCELS else Step.UPDATE if self.references else Step.NEW


class Message(Struct, frozen=True):
    """An alert has one item, a digest has a period, and a test has neither."""

    id: str
    time_ms: int
    items: tuple[Item, ...] = ()
    period: Period | None = None
    late: bool = False

    @property
    def alert(self) -> Item | None:
        return self.items[0] if self.items and not self.period else None

    def told(self, item: Item, surely: bool) -> Told:
        """What the subscriber knows once this has arrived, or may have."""
        references = (*item.references, Reference(self.id, self.time_ms))[-_REFERENCES_KEPT:]
        return Told(item.notice.incident.revision, () if surely and item.step is Step.CANCEL else references)


def _item(entry: Entry, notice: Notice, told: Told, later: list[Notice], now_ms: int) -> Item | str:
    incident = notice.incident
    earlier = tuple(reference for reference in told.references if reference.id != entry.id)
    if incident.revision < told.revision:
        return "a later message about the incident was already sent"
    if not told.references and [notice, *later][-1].change in CANCELS:
        return "the incident was cancelled before the subscriber heard of it"
    # What is over is still news in a digest, or when an officer takes back the retraction that was sent.
    news = incident.status is Status.OPEN or entry.period or (told.revision and notice.change is Change.VERIFIED)
    if not earlier and (notice.change in CANCELS or not news):
        return "the subscriber never heard of the incident"
    # A detector that catches up after an outage raises new alerts from old posts.
    old_posts = not earlier and incident.kind is not Kind.FEED and 0 < incident.until_ms < now_ms - _OLD_POSTS_MS
    late = now_ms - entry.time_ms > LATE_MS or (old_posts and not entry.period and notice.change is not Change.ONGOING)
    return Item(notice, earlier, late, bool(later), bool(entry.period and incident.id in entry.period.unchanged))


def compose(entry: Entry, told: dict[str, Told], waiting: Iterable[Entry], now_ms: int) -> Message | str:
    """The message, or why there is none to send. `waiting` is the rest of the outbox, in order."""
    later: dict[str, list[Notice]] = {incident: [] for incident in entry.incidents}
    for notice in (notice for other in waiting if other.order > entry.order for notice in other.notices):
        later.get(notice.incident.id, []).append(notice)
    items = [_item(entry, n, told[n.incident.id], later[n.incident.id], now_ms) for n in entry.notices]
    if not entry.period and isinstance(items[0], str):
        return items[0]
    kept = tuple(item for item in items if isinstance(item, Item))
    late = now_ms - entry.time_ms > LATE_MS or any(item.late for item in kept)
    return Message(entry.id, entry.time_ms, kept, entry.period, late)
