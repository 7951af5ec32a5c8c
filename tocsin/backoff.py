"""How long to wait before trying again."""

import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

LONGEST_ASKED_S = 3600


def doubling(first_s: float, longest_s: float, failures: int) -> float:
    return min(first_s * 2.0 ** min(failures, 20), longest_s)


def asked_s(headers: Mapping[str, str]) -> float:
    """The pause that an answer's Retry-After asks for, within reason, or 0."""
    written = headers.get("retry-after", "")
    with suppress(ValueError, LookupError, OverflowError):
        pause_s = int(written) if written.isdecimal() else parsedate_to_datetime(written).timestamp() - time.time()
        return max(0, min(pause_s, LONGEST_ASKED_S))
    return 0
