"""Writing each week to a file of its own as it closes, and again whenever late posts change it."""

import hashlib
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from tocsin.errors import InputError, UnavailableError
from tocsin.export import output
from tocsin.export.cube import Cube
from tocsin.store import clock
from tocsin.store.store import Store
from tocsin.weeks import HOUR_MS, WEEK_HOURS, week_of_hour, weeks_between

GRACE_MS = 10 * 60_000
"""After a week's end, for the posts that are still on their way."""

log = logging.getLogger(__name__)

Cubes = Callable[[str, str], Cube]
"""Gives the cube from one week to another."""


def _digest(cube: Cube, week: str) -> str:
    """Of what is exported alone, so that it tells nothing of a suppressed cell."""
    sparse, digest = cube.sparse(week), hashlib.sha256()
    for part in (sparse.pixels, sparse.values, sparse.elsewhere):
        digest.update(np.nan_to_num(part, nan=-1).tobytes())
    return digest.hexdigest()[:16]


class Follower:
    def __init__(self, store: Store, cubes: Cubes, out: Path, first: str | None, last: str | None) -> None:
        self._store, self._cubes, self._out = store, cubes, out
        self._first, self._last = first, last
        self._stamps: dict[str, object] = {}

    def _closed(self, now_ms: int) -> tuple[str, str] | None:
        """The first and last week to write. A post dated before anything was watched starts nothing."""
        latest = week_of_hour((now_ms - GRACE_MS) // HOUR_MS - WEEK_HOURS)
        stored = list(self._store.weeks(self._first, self._last))
        first = self._first or next((week for week in stored if self._store.coverage(week)), None)
        if not first or not any(first <= week <= latest for week in stored):
            return None
        # After an archive's end there is nothing to say. After a live feed's, each week is written as uncovered.
        return first, min(latest, stored[-1] if stored[-1] in self._store.replayed() else self._last or latest)

    def _stamp(self, week: str, sealed: set[str]) -> object:
        """Changes with any post that changes the week, and is far cheaper than exporting it."""
        if week in sealed:
            return "sealed"
        model = self._store.model(week)
        posts = sum(counts.posts for counts in self._store.cells(week, model)) if model else 0
        return posts, len(self._store.dropped(week)), sum(map(len, self._store.coverage(week).values()))

    def _written(self, cube: Cube) -> dict[str, dict[str, Any]]:
        """What the manifest says of each week so far. An export that was made another way is removed."""
        earlier = output.read_manifest(self._out)
        if earlier.get("follow") and all(earlier.get(key) == value for key, value in cube.layout().items()):
            return {about["week"]: about for about in earlier["weeks"]}
        if earlier:
            log.warning("%s had another grid, other channels or other options, so it starts afresh.", self._out)
            output.remove(self._out, [*earlier["files"], output.manifest_path(self._out).name])
        return {}

    def catch_up(self, now_ms: int) -> Iterator[tuple[Path, int]]:
        """Each file once it is in place, with its revision."""
        if not (closed := self._closed(now_ms)):
            return
        sealed = self._store.sealed()
        # The stamps come before the cube, so a post that arrives between them is seen next time.
        stamps = {week: self._stamp(week, sealed) for week in weeks_between(*closed)}
        cube = self._cubes(*closed)
        output.check_size(cube.only(cube.weeks[0]), self._out)
        written = self._written(cube)
        for week in cube.weeks:
            path, before = output.week_path(self._out, week), written.get(week)
            if before and path.exists() and self._stamps.get(week) == stamps[week]:
                continue
            digest = _digest(cube, week)
            if not before or before["digest"] != digest or not path.exists():
                revision = before["revision"] + (before["digest"] != digest) if before else 0
                part = cube.only(week, revision=revision, revised=revision > 0, digest=digest)
                with ExitStack() as stack:
                    output.write_part(part, [week], path, stack)
                written = dict(sorted({**written, week: part.about(week)}.items()))
                manifest = part.manifest() | {"follow": True, "weeks": list(written.values())}
                output.write_manifest(self._out, manifest, (output.week_path(self._out, each) for each in written))
                yield path, revision
            self._stamps[week] = stamps[week]

    def follow(self, every_s: float) -> Iterator[tuple[Path, int]]:
        """Without end. It waits for a store that is away."""
        self._out.parent.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self._out.with_name(f".{self._out.name}.lock")).acquire(blocking=False)
        except Timeout:
            raise InputError(f"Another process is following {self._out}. Stop it, or choose another name.") from None
        with held:
            while True:
                try:
                    yield from self.catch_up(clock.now_ms(self._store))
                except UnavailableError as error:
                    log.warning("%s Trying again in %g s.", error, every_s)
                time.sleep(every_s)
