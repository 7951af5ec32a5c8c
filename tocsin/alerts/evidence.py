"""The posts behind an incident. Nothing here gives an author."""

from collections import defaultdict

from msgspec import Struct

from tocsin.alerts.campaigns.share import coordinated_share
from tocsin.alerts.campaigns.summary import masked
from tocsin.alerts.copies import group
from tocsin.alerts.history import BASELINE_H
from tocsin.alerts.incident import Incident, Kind
from tocsin.records import Basis
from tocsin.store.flagged import Flag, flagged
from tocsin.store.store import Store
from tocsin.weeks import HOUR_MS

_SHOWN_CHARS = 2000


class Exhibit(Struct, frozen=True):
    """One post that stands for its near-duplicates."""

    post: str
    """Its id, for a verdict on it."""
    time_ms: int
    copies: int
    """Itself included."""
    source: str
    basis: Basis
    score: float
    text: str

    def __repr__(self) -> str:
        return f"Exhibit(post={self.post})"


def post_id(key: int) -> str:
    return f"p{key % 2**64:016x}"


def flags(store: Store, incident: Incident, last_h: int = BASELINE_H) -> list[Flag]:
    """Its posts in order of time, from so many of its last hours."""
    if incident.kind is Kind.FEED:
        return []
    last, cells, signals = incident.until_ms // HOUR_MS, set(incident.cells), set(incident.signals)
    hours = flagged(store, range(max(incident.since_ms // HOUR_MS, last - last_h), last + 1))
    return [flag for hour in hours.values() for flag in hour if flag.cell in cells and signals & set(flag.signals)]


def coordinated(store: Store, incident: Incident, last_h: int = BASELINE_H) -> float | None:
    share = coordinated_share(store, flags(store, incident, last_h), incident.until_ms + 1)
    return share and round(share, 3)


def exhibits(store: Store, incident: Incident) -> list[Exhibit]:
    """The most telling first. Posts that have expired or been deleted are left out, even of the counts."""
    posts = flags(store, incident)
    kept = store.evidence_of([flag.key for flag in posts])
    posts = [flag for flag in posts if flag.key in kept]
    groups = defaultdict(list)
    for flag, label in zip(posts, group([flag.sketch for flag in posts]), strict=True):
        groups[label if flag.sketch else ("wording", flag.wording)].append(flag)
    found = []
    for copies in groups.values():
        first = min(copies, key=lambda flag: (flag.repost, flag.order, kept[flag.key].text))
        score = max(first.scores.get(signal, 0) for signal in incident.signals)
        post = kept[first.key]
        text = masked(post.text, _SHOWN_CHARS)
        found.append(Exhibit(post_id(first.key), post.time_ms, len(copies), post.source, post.basis, score, text))
    # Among equally clear reports, the earliest are those that raised the alert.
    return sorted(found, key=lambda post: (-round(post.score, 1), post.time_ms, post.text))
