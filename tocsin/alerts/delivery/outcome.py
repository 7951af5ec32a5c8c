"""How one attempt to send ended, and where a notification stands."""

from enum import StrEnum

from msgspec import Struct


class Stage(StrEnum):
    PENDING = "pending"
    HELD = "held"
    """For the next digest."""
    DELIVERED = "delivered"
    FAILED = "failed"
    SKIPPED = "skipped"
    """By the time its turn came, sending it would have misled."""


class Outcome(Struct, frozen=True):
    problem: str = ""
    """Empty on success. In Tocsin's own words: a library's or a receiver's may quote a secret."""
    doubtful: bool = False
    """It may have arrived all the same."""
    rejected: bool = False
    """The receiver objects to this message, and may take the next."""
    gone: bool = False
    retry_after_s: float = 0


def too_slow(timeout_s: float, doubtful: bool = True) -> Outcome:
    return Outcome(f"no answer within {timeout_s:g} s", doubtful)
