"""Why a connection ended, and how long to wait before the next."""

from collections.abc import Mapping

from tocsin.backoff import LONGEST_ASKED_S, asked_s


class DroppedError(Exception):
    """A connection ended or was refused. The message is fit for a log."""

    def __init__(self, why: str, status: int | None = None, retry_after_s: float = 0) -> None:
        super().__init__(why)
        self.status = status
        self.retry_after_s = min(retry_after_s, LONGEST_ASKED_S)


def refusal(status: int, headers: Mapping[str, str], retry_after_s: float = 0) -> DroppedError:
    return DroppedError(f"HTTP {status}", status, max(retry_after_s, asked_s(headers)))


def network_failure(error: Exception) -> DroppedError:
    """Only the error's kind is kept: its message may quote a URL with a token, or a post."""
    return DroppedError(type(error).__name__)
