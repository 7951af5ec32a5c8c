"""Bad rows: each is reported with its reason and kept, and the rest of its file goes on."""

import json
import logging
import os
import secrets
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import IO

from tocsin.files import expire_files
from tocsin.tables import BadRow

_SHOWN_PER_REASON = 3
_FILES, _LIVE = "rejects", "rejects-live"

log = logging.getLogger(__name__)


def expire_rejects(data_dir: Path) -> None:
    expire_files(data_dir / _FILES, timedelta(days=30))
    expire_files(data_dir / _LIVE, timedelta(hours=72))


class Rejects:
    """A JSON Lines file, made at the first bad row. It holds posts as they came, so only its owner can read it."""

    def __init__(self, data_dir: Path, live: bool = False) -> None:
        self.path = (
            data_dir / (_LIVE if live else _FILES) / f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{secrets.token_hex(2)}.jsonl"
        )
        self.reasons: Counter[str] = Counter()
        self._file: IO[str] | None = None

    def add(self, file: str, row: BadRow) -> None:
        if self._file is None:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._file = os.fdopen(
                os.open(self.path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600),
                "w",
                buffering=1,
                encoding="utf-8",
                errors="backslashreplace",  # an undecodable byte becomes a JSON escape from \udc80 to \udcff
            )
        error = row.error
        entry = {"file": file, "row": row.number, "line": row.line, "reason": error.reason, "detail": error.detail}
        print(json.dumps({**entry, "record": row.raw}, ensure_ascii=False, default=str), file=self._file)
        self.reasons[error.reason] += 1
        if self.reasons[error.reason] <= _SHOWN_PER_REASON:
            log.warning("%s: %s.", row.where(file), error)

    def close(self) -> None:
        if self._file:
            self._file.close()
            log.warning("Rejected rows: %s. They are kept, with their reasons, in %s", self.reasons.total(), self.path)
