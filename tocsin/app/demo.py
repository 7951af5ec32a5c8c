"""The exercise, through the real pipeline, in a store of its own."""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from tocsin.alerts.campaigns.share import weekly_shares
from tocsin.alerts.incident import Incident
from tocsin.app import parts
from tocsin.app.replay import Account, OnProgress, replay
from tocsin.app.scanning import scan_store
from tocsin.app.scenario import generate
from tocsin.export.cube import Cube
from tocsin.export.output import export
from tocsin.settings import Settings
from tocsin.store.identity import Kind
from tocsin.tables import ReadOptions


@dataclass(frozen=True)
class Exercise:
    account: Account
    alerts: list[Incident]
    data_dir: Path
    export: Path


def run_demo(settings: Settings, seed: int, on_progress: OnProgress) -> Exercise:
    """Start afresh in `demo` under the data folder. The operator's own Redis is never touched."""
    own = settings.model_copy(
        update={"data_dir": settings.data_dir / "demo", "redis": None, "kafka": None, "area": None}
    )
    posts, out = own.data_dir / "exercise-posts.jsonl", own.data_dir / "exercise.zarr"
    with parts.store(own) as store:
        store.clear_exercise()
        posts.write_bytes(msgspec.json.Encoder().encode_lines(generate(seed)))
        account = replay([posts], ReadOptions(), store, own, on_progress, Kind.EXERCISE)
        export(Cube(store, weekly_shares), out)
        alerts = scan_store(store, own).incidents
    return Exercise(account, alerts, own.data_dir, out)
