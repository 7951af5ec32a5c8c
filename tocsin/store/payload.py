"""A batch as write.lua takes it. Hashes travel as text, because Lua's numbers hold only 53 bits."""

import hashlib
import struct
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import msgspec

from tocsin.records import Batch, ModelInfo, Outcome, ScoredPost
from tocsin.store import counts, evidence, keys, traces
from tocsin.store.identity import Identity
from tocsin.weeks import HOUR_MS, week_of_hour

RECEIPT_S = 7 * 86_400
_KEYS = {
    "meta": keys.META,
    "weeks": keys.WEEKS,
    "sealed": keys.SEALED,
    "replayed": keys.REPLAYED,
    "evidence": keys.EVIDENCE,
    "owns": keys.OWNS,
    "tombstone": keys.TOMBSTONE,
}


@dataclass
class _Week:
    cells_key: str
    coverage_key: str
    dropped_key: str
    flag_counts_key: str
    volumes_key: str
    posts: int = 0
    placed: list[object] = field(default_factory=list)
    unplaced_ids: list[object] = field(default_factory=list)
    unplaced_counts: Counter[str] = field(default_factory=Counter)
    dropped: set[int] = field(default_factory=set)
    volumes: list[object] = field(default_factory=list)


def _mark(week: str, cell: int, counter: int, member: int) -> tuple[int, str, str]:
    digest = hashlib.blake2b(struct.pack("<qqq", cell, counter, member), digest_size=8).digest()
    mark = int.from_bytes(digest, signed=True)
    return counter + 1, keys.marks(week, mark), str(mark)  # Lua counts from 1


def _placed(post: ScoredPost, hour: int, week: str, model: ModelInfo, blobs: list[bytes]) -> tuple[object, ...]:
    amounts = [1, 0]
    marks = [] if post.author is None else [_mark(week, post.cell, counts.AUTHORS, post.author)]
    # With no author known, each wording stands for one.
    voice = post.wording if post.author is None else post.author
    for index, (score, flagged) in enumerate(zip(post.scores, model.flags(post.scores), strict=True)):
        if not 0 <= score <= 1:
            raise ValueError("a score is outside 0 to 1")
        amounts += [round(score * counts.SCALE), int(flagged), 0, 0]
        if flagged:
            marks.append(_mark(week, post.cell, counts.position(index, counts.FLAGGED_AUTHORS), voice))
            marks.append(_mark(week, post.cell, counts.position(index, counts.FLAGGED_WORDINGS), post.wording))
    flags = [f"{post.cell}:{voice}:{post.wording}:{signal}" for signal in model.alarms(post.scores)]
    kept = None
    if flags and post.evidence:
        scores = dict(zip(model.thresholds, post.scores, strict=True))
        record = evidence.Evidence(post.time_ms, post.source, post.author, post.basis, scores, post.evidence)
        owners = [str(owner) for owner in (post.author, post.alias) if owner is not None]
        # Lua's MessagePack reader knows no binary type, so this travels as JSON text.
        kept = msgspec.json.encode(record).decode(), owners
    hourly = keys.hour_posts(hour), keys.hour_flags(hour)
    blobs.append(traces.pack(post, flagged=bool(flags)))
    trace = (keys.flagged_traces if flags else keys.other_traces)(hour), len(blobs) + 1
    known = keys.placed_ids(week, post.key), keys.unplaced_ids(week, post.key), str(post.key), f"{hour}:{post.source}"
    return *known, str(post.cell), str(hour), amounts, marks, *hourly, flags, trace, kept or False


def _weeks(batch: Batch, model: ModelInfo, blobs: list[bytes]) -> dict[str, _Week]:
    ids: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
    for posts in (batch.scored, batch.unplaced):
        for post in posts:
            ids[post.time_ms // HOUR_MS, post.source].append(str(post.key))
    weeks: dict[str, _Week] = {}
    for (hour, source), members in ids.items():
        if (name := week_of_hour(hour)) not in weeks:
            counted = keys.flag_counts(name), keys.replayed_volumes(name)
            weeks[name] = _Week(keys.cells(name), keys.coverage(name), keys.dropped(name), *counted)
        weeks[name].posts += len(members)
        if hour >= batch.covers_from_ms // HOUR_MS:
            weeks[name].volumes.append(
                (f"{hour}:{source}", keys.volume(hour, source), [] if batch.replayed else members)
            )
    for scored in batch.scored:
        name = week_of_hour(hour := scored.time_ms // HOUR_MS)
        weeks[name].placed.append(_placed(scored, hour, name, model, blobs))
    for unplaced in batch.unplaced:
        name, key = week_of_hour(hour := unplaced.time_ms // HOUR_MS), unplaced.key
        if unplaced.cell:
            weeks[name].dropped.add(unplaced.cell)
        # Only a replay's account needs these ids, and a live feed would bring billions.
        if batch.replayed:
            sets = keys.placed_ids(name, key), keys.unplaced_ids(name, key)
            weeks[name].unplaced_ids.append((*sets, str(key), f"{hour}:{unplaced.source}", unplaced.reason))
        else:
            weeks[name].unplaced_counts[unplaced.reason] += 1
    return weeks


def build(batch: Batch, identity: Identity, model: ModelInfo) -> list[bytes]:
    """The script's arguments: the batch, then what is binary in it, which the batch refers to by position."""
    blobs: list[bytes] = []
    packed = msgspec.msgpack.encode(
        {
            "keys": _KEYS,
            "meta": identity.fields(),
            "model": msgspec.json.encode(model).decode(),
            "digest": model.digest,
            "replayed": batch.replayed,
            "strict_from": "" if batch.replayed else week_of_hour(batch.collected_ms // HOUR_MS),
            "weeks": _weeks(batch, model, blobs),
            "deletions": [str(deletion.key) for deletion in batch.deletions],
            "tally": {Outcome.DEAD: batch.dead},
            "receipt": batch.receipt and (keys.receipts(batch.receipt[0]), batch.receipt[1], RECEIPT_S),
            "evidence_s": evidence.KEEP_S,
            "tombstone_s": evidence.TOMBSTONE_S,
        }
    )
    return [packed, *blobs]
