"""The exercise, through the real pipeline, in a store of its own. Nobody is notified of an exercise's alerts."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from tocsin.agents.failures import Patience
from tocsin.alerts import register
from tocsin.alerts.campaigns.share import weekly_shares
from tocsin.alerts.incident import Incident
from tocsin.app import parts, wiring
from tocsin.app.hotspots import Hotspot, hotspots
from tocsin.app.playback import Playback
from tocsin.app.replay import OnProgress
from tocsin.app.scanning import scan_store
from tocsin.app.scenario import script
from tocsin.errors import InputError
from tocsin.export.cube import Cube
from tocsin.export.output import export
from tocsin.records import Outcome
from tocsin.settings import Settings
from tocsin.store.identity import Kind
from tocsin.store.store import Store


@dataclass(frozen=True)
class Debrief:
    posts: int
    placed: int
    top_places: list[Hotspot]
    alerts: list[Incident]
    data_dir: Path
    export: Path


class Exercise:
    """Get one from `open_exercise`."""

    def __init__(self, store: Store, settings: Settings, seed: int) -> None:
        self.store = store
        self.settings = settings
        self._seed = seed

    def stage(self, on_progress: OnProgress, whole: bool) -> Playback:
        """Store and scan the history, or the whole exercise."""
        store, settings, written = self.store, self.settings, script(self._seed)
        (settings.data_dir / "exercise-posts.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(written.posts))
        writer = wiring.claim(settings, store, Kind.EXERCISE)
        pipeline = wiring.pipeline(settings, writer, parts.scorer(settings), Patience())
        playback = Playback(written, pipeline, store, parts.hasher(settings))
        playback.skip_to(written.ends if whole else written.opens, on_progress)
        scan_store(store, settings)
        return playback

    def debrief(self, playback: Playback) -> Debrief:
        """Export what was played, and sum it up."""
        store, tally, out = self.store, playback.tally, self.settings.data_dir / "exercise.zarr"
        export(Cube(store, weekly_shares), out)
        top = hotspots(store, parts.locator(self.settings), store.weeks())
        alerts = list(register.find(store))[::-1]
        return Debrief(tally.total(), tally[Outcome.COUNTED], top, alerts, self.settings.data_dir, out)


@contextmanager
def open_exercise(settings: Settings, seed: int) -> Iterator[Exercise]:
    """Afresh, in `demo` under the data folder. The operator's own Redis is never touched."""
    folder = settings.data_dir / "demo"
    own = settings.model_copy(update={"data_dir": folder, "redis": None, "kafka": None, "area": None})
    with parts.store(own) as store, ExitStack() as stack:
        try:
            stack.enter_context(FileLock(folder / "demo.lock", blocking=False))
        except Timeout:
            raise InputError(f"A demo is already running in {folder}. Stop it, or pass another --data-dir.") from None
        store.clear_exercise()
        yield Exercise(store, own, seed)
