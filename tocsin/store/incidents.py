"""Incidents and the streams that announce them. Their encoding belongs to `tocsin.alerts.register`."""

from collections.abc import Iterator, Sequence
from enum import StrEnum

from msgspec import Struct

from tocsin.store import keys
from tocsin.store.lease import Lease, LeaseLostError
from tocsin.store.store import Store

START = "0-0"
"""The cursor before a stream's first entry."""
STREAM_LENGTH = 10_000

_INCIDENTS = f"{keys.PREFIX}incidents"
_RAISED = f"{keys.PREFIX}incidents:raised"
_PAGE = 200


class Stream(StrEnum):
    NOTICES = f"{keys.PREFIX}notices"
    """What subscribers should hear."""
    CHANGES = f"{keys.PREFIX}incidents:changes"
    """The id of each incident that was saved or removed."""
    VERDICTS = f"{keys.PREFIX}verdicts"
    """What officers said. It is never trimmed."""


class Entry(Struct, frozen=True):
    id: str
    raised_ms: int
    revision: int
    body: bytes
    """A JSON object with that `revision`."""


_SAVE = """
local incidents, raised, changes, notices, verdicts, lease = unpack(KEYS)
local id, raised_ms, revision, body, notice, verdict, token, length = unpack(ARGV)
if token ~= '' and redis.call('GET', lease) ~= token then return 'lost' end
local stored = redis.call('HGET', incidents, id)
-- The client sends a command again when its answer was lost.
if stored == body then return 'saved' end
if (stored and cjson.decode(stored).revision or 0) + 1 ~= tonumber(revision) then return 'stale' end
redis.call('HSET', incidents, id, body)
redis.call('ZADD', raised, raised_ms, id)
redis.call('XADD', changes, 'MAXLEN', '~', length, '*', 'body', id)
if notice ~= '' then redis.call('XADD', notices, 'MAXLEN', '~', length, '*', 'body', notice) end
if verdict ~= '' then redis.call('XADD', verdicts, '*', 'body', verdict) end
return 'saved'
"""
_REMOVE = """
local stored = redis.call('HGET', KEYS[1], ARGV[1])
if not stored or cjson.decode(stored).revision ~= tonumber(ARGV[2]) then return end
redis.call('HDEL', KEYS[1], ARGV[1])
redis.call('ZREM', KEYS[2], ARGV[1])
redis.call('XADD', KEYS[3], 'MAXLEN', '~', ARGV[3], '*', 'body', ARGV[1])
"""


def save(store: Store, entry: Entry, notice: bytes = b"", verdict: bytes = b"", lease: Lease | None = None) -> bool:
    """Write an incident with its notice and verdict, or none of them: False if it does not follow the stored one."""
    names = _INCIDENTS, _RAISED, Stream.CHANGES, Stream.NOTICES, Stream.VERDICTS, lease.key if lease else _INCIDENTS
    values = entry.id, entry.raised_ms, entry.revision, entry.body, notice, verdict, lease.token if lease else ""
    outcome = store.call("EVAL", _SAVE, len(names), *names, *values, STREAM_LENGTH)
    if outcome == b"lost":
        raise LeaseLostError
    return bool(outcome == b"saved")


def load(store: Store, ids: Sequence[str]) -> list[bytes]:
    return list(filter(None, store.call("HMGET", _INCIDENTS, *ids))) if ids else []


def remove(store: Store, incident_id: str, revision: int) -> None:
    """Unless it has changed since that revision."""
    store.call("EVAL", _REMOVE, 3, _INCIDENTS, _RAISED, Stream.CHANGES, incident_id, revision, STREAM_LENGTH)


def raised(store: Store, first_ms: int | None, last_ms: int | None) -> Iterator[bytes]:
    """Those raised in a period, ends included, by falling time and id."""
    bounds = "+inf" if last_ms is None else last_ms, "-inf" if first_ms is None else first_ms
    ids = store.call("ZREVRANGEBYSCORE", _RAISED, *bounds)
    for start in range(0, len(ids), _PAGE):
        yield from load(store, ids[start : start + _PAGE])


def append(store: Store, stream: Stream, body: bytes) -> None:
    store.call("XADD", stream, "*", "body", body)


def read(store: Store, stream: Stream, cursor: str, wait_s: float = 0, limit: int = 100) -> list[tuple[str, bytes]]:
    """The entries after `cursor`, each with its own cursor. Waits for the first, for 20 seconds at most."""
    block = ("BLOCK", max(1, round(min(wait_s, 20) * 1000))) if wait_s else ()
    answer = store.call("XREAD", "COUNT", limit, *block, "STREAMS", stream, cursor)
    return [(at.decode(), fields[b"body"]) for _, entries in answer or () for at, fields in entries]


def end(store: Store, stream: Stream) -> str:
    """The cursor after which only new entries come."""
    last = store.call("XREVRANGE", stream, "+", "-", "COUNT", 1)
    return str(last[0][0].decode()) if last else START


def resumes(store: Store, stream: Stream, cursor: str) -> bool:
    """Whether the stream still has all that came after the cursor."""
    if cursor == START:
        return bool(store.call("XLEN", stream) < STREAM_LENGTH)
    return bool(store.call("XRANGE", stream, cursor, cursor))
