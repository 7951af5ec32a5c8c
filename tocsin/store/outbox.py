"""Subscriptions and their notifications, as bytes. Their encoding belongs to `tocsin.alerts.delivery`.

Each subscription's outbox has a version. A change names the version that it was worked out from, and is refused if
that has moved, so any number of processes may deliver with no leader among them.
"""

import threading
from collections.abc import Iterable
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from tocsin.errors import InputError
from tocsin.store import incidents, keys
from tocsin.store.store import Store

SETTLED_KEPT = 1000
_TOLD_S = 400 * 86_400
_SUBSCRIPTIONS = f"{keys.PREFIX}subscriptions"
_VERSIONS = f"{keys.PREFIX}outbox:versions"
_STATES = f"{keys.PREFIX}outbox:states"
_FAN_OUT = f"{keys.PREFIX}outbox:fan-out"

_Command = tuple[str | bytes | int, ...]


class Queued(NamedTuple):
    """A new entry, with which its subscription joins the incident's audience."""

    subscription: str
    incident: str
    id: str
    body: bytes


_COMMIT = """
local guard, expected, groups = unpack(cmsgpack.unpack(ARGV[1]))
if (redis.call('HGET', guard[1], guard[2]) or '') ~= expected then return 0 end
for _, group in ipairs(groups) do
  local subscription, commands = unpack(group)
  if subscription == '' or redis.call('HEXISTS', KEYS[1], subscription) == 1 then
    if subscription ~= '' then redis.call('HINCRBY', KEYS[1], subscription, 1) end
    for _, command in ipairs(commands) do redis.call(unpack(command)) end
  end
end
return 1
"""
_ADD = """
local subscription, body, limit, after, commands = unpack(ARGV)
if redis.call('HEXISTS', KEYS[1], subscription) == 1 then return 'added' end
if redis.call('HLEN', KEYS[1]) >= tonumber(limit) then return 'full' end
if #redis.call('XRANGE', KEYS[3], '(' .. after, '+', 'COUNT', 1) > 0 then return 'stale' end
redis.call('HSET', KEYS[1], subscription, body)
redis.call('HSET', KEYS[2], subscription, 0)
for _, command in ipairs(cmsgpack.unpack(commands)) do redis.call(unpack(command)) end
return 'added'
"""
_REMOVE = """
for i = 1, 3 do redis.call('HDEL', KEYS[i], ARGV[1]) end
redis.call('DEL', KEYS[4], KEYS[5])
"""
_READ = """
return {redis.call('HGET', KEYS[1], ARGV[1]), redis.call('HGET', KEYS[2], ARGV[1]), redis.call('HVALS', KEYS[3])}
"""


class Rationed(Store):
    """The same store for hundreds of threads, of which only so many may call at once, each on a connection."""

    def __init__(self, store: Store, callers: int) -> None:
        super().__init__(store._client, store.place)
        self._callers = threading.Semaphore(callers)

    def call(self, *command: str | bytes | int) -> Any:
        with self._callers:
            return super().call(*command)


class Edit(Struct):
    state: bytes
    pending: dict[str, bytes] = {}
    dropped: list[str] = []
    """The ids of entries that are no longer pending."""
    settled: dict[bytes, int] = {}
    """Entries for the history, each with its place in the order."""
    unsettled: list[bytes] = []
    told: dict[str, bytes] = {}
    """By incident."""


def _pending(subscription: str) -> str:
    return f"{keys.PREFIX}outbox:{subscription}:pending"


def _settled(subscription: str) -> str:
    return f"{keys.PREFIX}outbox:{subscription}:settled"


def _told(incident: str) -> str:
    return f"{keys.PREFIX}told:{incident}"


def _queue(entry: Queued) -> list[_Command]:
    return [
        ("HSET", _pending(entry.subscription), entry.id, entry.body),
        ("HSETNX", _told(entry.incident), entry.subscription, ""),
        ("EXPIRE", _told(entry.incident), _TOLD_S),
    ]


def _written(commands: Iterable[_Command]) -> list[list[str]]:
    """Lua's MessagePack knows no binary type, and would round a long number."""
    return [[part.decode() if isinstance(part, bytes) else str(part) for part in command] for command in commands]


def _commit(store: Store, guard: tuple[str, str], expected: str, groups: dict[str, list[_Command]]) -> bool:
    """A group is one subscription's commands, left out if it was removed; those under "" always run."""
    written = [(subscription, _written(commands)) for subscription, commands in groups.items()]
    return bool(store.call("EVAL", _COMMIT, 1, _VERSIONS, msgspec.msgpack.encode([guard, expected, written])))


def add(store: Store, subscription: str, body: bytes, limit: int, after: str, entries: Iterable[Queued]) -> bool:
    """With its first entries, or False if `after` is no longer the last notice, since it could miss the next."""
    commands = msgspec.msgpack.encode(_written(command for entry in entries for command in _queue(entry)))
    names = _SUBSCRIPTIONS, _VERSIONS, incidents.Stream.NOTICES
    outcome = store.call("EVAL", _ADD, len(names), *names, subscription, body, limit, after, commands)
    if outcome == b"full":
        raise InputError(f"There are {limit} subscriptions, which is the limit. Remove one.")
    return bool(outcome == b"added")


def remove(store: Store, subscription: str) -> None:
    names = _SUBSCRIPTIONS, _VERSIONS, _STATES, _pending(subscription), _settled(subscription)
    store.call("EVAL", _REMOVE, len(names), *names, subscription)


def load(store: Store, subscription: str) -> bytes | None:
    body: bytes | None = store.call("HGET", _SUBSCRIPTIONS, subscription)
    return body


def versions(store: Store) -> dict[str, int]:
    """Of every subscription's outbox."""
    return {name.decode(): int(version) for name, version in store.call("HGETALL", _VERSIONS).items()}


def read(store: Store, subscription: str) -> tuple[int, bytes | None, list[bytes]] | None:
    """The version, the state and the pending entries, or None if the subscription is gone."""
    version, state, pending = store.call("EVAL", _READ, 3, _VERSIONS, _STATES, _pending(subscription), subscription)
    return None if version is None else (int(version), state, pending)


def settled(store: Store, subscription: str) -> list[bytes]:
    return list(store.call("ZRANGE", _settled(subscription), 0, -1))


def told(store: Store, subscription: str, incident: str) -> bytes | None:
    return store.call("HGET", _told(incident), subscription) or None


def audience(store: Store, incident: str) -> set[str]:
    """The subscriptions for which anything about it was ever queued."""
    return {name.decode() for name in store.call("HKEYS", _told(incident))}


def edit(store: Store, subscription: str, version: int, change: Edit) -> bool:
    """All of the change, or False if the outbox is no longer at that version."""
    pending, history = _pending(subscription), _settled(subscription)
    commands: list[_Command] = [
        ("HSET", _STATES, subscription, change.state),
        *(("HDEL", pending, entry) for entry in change.dropped),
        *(("HSET", pending, entry, body) for entry, body in change.pending.items()),
        *(("ZREM", history, body) for body in change.unsettled),
        *(("ZADD", history, order, body) for body, order in change.settled.items()),
        ("ZREMRANGEBYRANK", history, 0, -SETTLED_KEPT - 1),
    ]
    for incident, body in change.told.items():
        commands += [("HSET", _told(incident), subscription, body), ("EXPIRE", _told(incident), _TOLD_S)]
    return _commit(store, (_VERSIONS, subscription), str(version), {subscription: commands})


def cursor(store: Store) -> str:
    """The last notice that was fanned out."""
    stored = store.call("HGET", _FAN_OUT, "cursor")
    return str(stored.decode()) if stored else incidents.START


def fan_out(store: Store, after: str, at: str, entries: Iterable[Queued]) -> bool:
    """Queue one notice's entries and move the cursor on, or neither: False if it is not at `after`."""
    groups = {entry.subscription: _queue(entry) for entry in entries}
    groups[""] = [("HSET", _FAN_OUT, "cursor", at)]
    return _commit(store, (_FAN_OUT, "cursor"), "" if after == incidents.START else after, groups)
