"""The chores that keep the retention promises, and old weeks quick to read."""

import logging
import threading
from contextlib import suppress

from tocsin.alerts.campaigns.share import weekly_shares
from tocsin.errors import UnavailableError
from tocsin.settings import Settings
from tocsin.store import upkeep, week_table
from tocsin.store.store import Store
from tocsin.streams.dead_letters import FolderLetters
from tocsin.streams.rejects import expire_rejects
from tocsin.weeks import HOUR_MS, now_ms, week_of_hour

_EVERY_S = 600

log = logging.getLogger(__name__)


def erase_expired(store: Store, settings: Settings) -> None:
    upkeep.rewrite_daily(store)
    FolderLetters(settings.data_dir).expire()
    expire_rejects(settings.data_dir)


def _pack_past_weeks(store: Store, stop: threading.Event) -> None:
    """The present one would be written afresh in every round, and a server keeps it in memory anyway."""
    present = week_of_hour(now_ms() // HOUR_MS)
    for week, model in reversed(store.weeks().items()):
        if week < present and not stop.is_set():
            week_table.pack(store, week, model)


def keep_up(store: Store, settings: Settings, stop: threading.Event) -> None:
    """For a live store, until `stop`."""
    while not stop.is_set():
        with suppress(UnavailableError):  # the next round will do it
            for week in upkeep.seal(store, upkeep.oldest_open_week(now_ms(), settings.seal_after_days), weekly_shares):
                log.info("Sealed week %s.", week)
            erase_expired(store, settings)
            _pack_past_weeks(store, stop)
        stop.wait(_EVERY_S)
