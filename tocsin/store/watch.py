"""What the live detector needs to know when it starts."""

from tocsin.store import keys
from tocsin.store.lease import Lease, LeaseLostError
from tocsin.store.store import Store

JOB = "detector"
"""The name of its lease."""

_PROGRESS = f"{keys.PREFIX}detector:progress"
_REPLAYED = f"{keys.PREFIX}detector:replayed"

_SAVE = """
if redis.call('GET', KEYS[2]) ~= ARGV[2] then return 0 end
redis.call('SET', KEYS[1], ARGV[1])
return 1
"""


def progress(store: Store) -> bytes | None:
    saved: bytes | None = store.call("GET", _PROGRESS)
    return saved


def save_progress(store: Store, body: bytes, lease: Lease) -> None:
    if not store.call("EVAL", _SAVE, 2, _PROGRESS, lease.key, body, lease.token):
        raise LeaseLostError


def mark_replayed(store: Store, time_ms: int) -> None:
    store.call("ZADD", _REPLAYED, "GT", time_ms, "until")


def replayed_ms(store: Store) -> int:
    """The time of the latest post that a replay has brought, or 0."""
    return int(float(store.call("ZSCORE", _REPLAYED, "until") or 0))
