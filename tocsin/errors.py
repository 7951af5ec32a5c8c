"""Failures that a user can act on. Each message names the cause and the remedy."""


class TocsinError(Exception):
    """Ends a command with one message and no traceback."""

    exit_code = 2


class InputError(TocsinError):
    """A file, option or setting cannot be used as given."""


class ModelError(TocsinError):
    """A model cannot be fetched, read or converted."""


class StoreError(TocsinError):
    """The store is unsafe, or not the one this command may write to."""


class UnavailableError(TocsinError):
    """A server cannot take a request now. A command ends on it; a worker waits and tries again."""


class StageError(TocsinError):
    """A stage stopped rather than lose or set aside more posts."""

    exit_code = 1


class RowError(ValueError):
    """One record is unusable; the rest of its file goes on.

    `reason` is one of a few fixed phrases, so that rejects can be tallied. `detail` never quotes a post.
    """

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(f"{reason}: {detail}" if detail else reason)
        self.reason = reason
        self.detail = detail
