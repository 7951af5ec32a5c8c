"""The right to do a job that only one process may do at a time."""

import secrets

from tocsin.store import keys
from tocsin.store.store import Store

_HOLD = """
if (redis.call('GET', KEYS[1]) or ARGV[1]) ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
return 1
"""
_EXTEND = "return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('PEXPIRE', KEYS[1], ARGV[2])"
_RELEASE = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end"


class LeaseLostError(Exception):
    """A write was refused because its lease had run out. Nothing of it was written."""


def _key(job: str) -> str:
    return f"{keys.PREFIX}lease:{job}"


def is_held(store: Store, job: str) -> bool:
    return bool(store.call("EXISTS", _key(job)))


class Lease:
    """It runs out `ttl_s` after the last `hold`. A script that must be fenced compares `key`'s value with `token`."""

    def __init__(self, store: Store, job: str, ttl_s: float = 10) -> None:
        self.key = _key(job)
        self.token = secrets.token_hex(8)
        self.ttl_s = ttl_s
        self._store = store

    def hold(self) -> bool:
        """Take the lease or extend it, unless another process has it."""
        return bool(self._store.call("EVAL", _HOLD, 1, self.key, self.token, round(self.ttl_s * 1000)))

    def extend(self) -> bool:
        """False if it has run out, as another process may have done the job meanwhile."""
        return bool(self._store.call("EVAL", _EXTEND, 1, self.key, self.token, round(self.ttl_s * 1000)))

    def release(self) -> None:
        self._store.call("EVAL", _RELEASE, 1, self.key, self.token)
