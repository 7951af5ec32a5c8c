"""The time by which a store's contents are judged. An exercise has its own, which runs fast."""

from tocsin import weeks
from tocsin.store import keys
from tocsin.store.store import Store

_CLOCK = f"{keys.PREFIX}exercise:clock"


def now_ms(store: Store) -> int:
    return int(store.call("GET", _CLOCK) or weeks.now_ms())


def set_exercise_time(store: Store, time_ms: int) -> None:
    """It stands still until it is set again."""
    if not store.is_exercise():
        raise ValueError("only an exercise has a clock of its own")
    store.call("SET", _CLOCK, time_ms)
