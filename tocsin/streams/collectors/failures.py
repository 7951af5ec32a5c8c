"""Why a connection ended, and how long to wait before the next."""

import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

_LONGEST_PAUSE_S = 3600


class DroppedError(Exception):
    """A connection ended or was refused. The message is fit for a log."""

    def __init__(self, why: str, status: int | None = None, retry_after_s: float = 0) -> None:
        super().__init__(why)
        self.status = status
        self.retry_after_s = min(retry_after_s, _LONGEST_PAUSE_S)


def _retry_after_s(headers: Mapping[str, str]) -> float:
    with suppress(ValueError, LookupError):
        if written := headers.get("retry-after"):
            return int(written) if written.isdecimal() else parsedate_to_datetime(written).timestamp() - time.time()
    return 0


def refusal(status: int, headers: Mapping[str, str], retry_after_s: float = 0) -> DroppedError:
    return DroppedError(f"HTTP {status}", status, max(retry_after_s, _retry_after_s(headers)))


def network_failure(error: Exception) -> DroppedError:
    """Only the error's kind is kept: its message may quote a URL with a token, or a post."""
    return DroppedError(type(error).__name__)


def doubling(first_s: float, longest_s: float, failures: int) -> float:
    return min(first_s * 2.0 ** min(failures, 20), longest_s)
