"""Sealing old weeks and erasing expired text from disk. Any number of processes may do either, at any time."""

import logging
import time
from datetime import UTC, datetime, timedelta

import msgspec

from tocsin.errors import StoreError
from tocsin.store import keys
from tocsin.store.coordination import Shares
from tocsin.store.store import Store
from tocsin.weeks import week_of_day

log = logging.getLogger(__name__)

_CLOSE = """
if redis.call('SISMEMBER', KEYS[1], ARGV[1]) == 1 then return 0 end
redis.call('SADD', KEYS[2], ARGV[1])
return 1
"""
# Only the first to finish can have read all the traces.
_FORGET = """
if redis.call('HSETNX', KEYS[1], ARGV[1], ARGV[2]) == 0 then return 0 end
redis.call('UNLINK', unpack(KEYS, 2))
return 1
"""


def oldest_open_week(now_ms: int, seal_after_days: int) -> str:
    return week_of_day((datetime.fromtimestamp(now_ms / 1000, UTC) - timedelta(seal_after_days)).date())


def seal(store: Store, before: str, shares: Shares) -> list[str]:
    """Seal the weeks before that one, except those that a replay wrote to, and return the newly sealed."""
    settled = {week.decode() for week in (*store.call("HKEYS", keys.SHARES), *store.call("SMEMBERS", keys.REPLAYED))}
    sealed = []
    for week in store.weeks():
        # The marker comes first: with the ids gone and no marker, a late copy would count again.
        if week < before and week not in settled and store.call("EVAL", _CLOSE, 2, keys.REPLAYED, keys.SEALED, week):
            names = [keys.SHARES, *keys.until_sealed(week)]
            if store.call("EVAL", _FORGET, len(names), *names, week, msgspec.msgpack.encode(shares(store, week))):
                sealed.append(week)
    return sealed


def rewrite_daily(store: Store, now: bool = False) -> None:
    """Expired and deleted text stays in the append-only file until that is rewritten."""
    if store.call("SET", keys.REWRITTEN, "", "NX", "EX", 86_400) or now:
        try:
            # One that is already running began too early to leave out what has just been deleted.
            while store.call("INFO", "persistence")["aof_rewrite_in_progress"]:
                time.sleep(0.05)
            store.call("BGREWRITEAOF")
        except StoreError as error:
            if "in progress" not in str(error):  # else another process has just started one
                log.warning("%s does not allow BGREWRITEAOF. Schedule one daily, to erase expired text.", store.place)
