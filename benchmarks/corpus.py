"""`tocsin corpus` against a BallTree solution, file to file: `python -m benchmarks.corpus --posts 23000000`.

The events are 10,000 real ones from the thesis's year. The posts are invented and in random order: seven in ten are
scattered around the place of some event, and the rest over the globe.
"""

import os
import subprocess
import sys
import tempfile
import time
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import typer
from pyarrow import csv

from benchmarks.sample import DATA, print_table
from tocsin.events.catalogue import EventFile, read_events
from tocsin.events.labels import LABELS
from tocsin.weeks import DAY_MS, day_number

YEAR = range(day_number(date(2013, 8, 1)), day_number(date(2014, 8, 1)))
EVENTS = 10_000
ROWS_AT_ONCE = 250_000


def write_events(data, path, rng):
    if not (source := data / "events/ged_global_1989_2018.csv.gz").exists():
        raise SystemExit(f"Skipped: {source} is absent. Pass --data.")
    events = read_events(EventFile(source))
    some = rng.choice(np.flatnonzero((events.day >= YEAR.start) & (events.day < YEAR.stop)), EVENTS, replace=False)
    lat, lon, days = events.lat[some], events.lon[some], events.day[some].astype("datetime64[D]")
    csv.write_csv(pa.table({"date_start": days, "latitude": lat, "longitude": lon}), path)
    return np.column_stack([lat, lon])


def invented(first, count, places, phrases, rng):
    points = places[rng.integers(len(places), size=count)] + rng.normal(0, 0.3, (count, 2))
    far = rng.random(count) < 0.3
    points[far] = rng.uniform((-60, -180), (70, 180), (far.sum(), 2))
    seconds = rng.integers(YEAR.start * DAY_MS, YEAR.stop * DAY_MS, count) // 1000
    halves = (phrases.take(rng.integers(len(phrases), size=count)) for _ in range(2))
    return pa.table(
        {
            "id": pa.array(np.arange(first, first + count) + 4 * 10**17).cast(pa.string()),
            "time": pa.array(seconds, pa.timestamp("s", "UTC")),
            "text": pc.binary_join_element_wise(*halves, ", "),
            "lat": points[:, 0].round(6),
            "lon": points[:, 1].round(6),
        }
    )


def write_posts(path, count, places, rng):
    words = "the market road closed near city people today قصف المدينة сегодня обстрел #news heard again".split()  # noqa: SIM905
    phrases = pa.array([" ".join(chosen) for chosen in rng.choice(words, (50_000, 6))])
    schema = invented(0, 1, places, phrases, rng).schema
    with (pq.ParquetWriter if path.suffix == ".parquet" else csv.CSVWriter)(path, schema) as writer:
        for first in range(0, count, ROWS_AT_ONCE):
            writer.write_table(invented(first, min(ROWS_AT_ONCE, count - first), places, phrases, rng))


def measured(*args):
    """Seconds on the clock, seconds of CPU, and peak resident MB."""
    began = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", *map(str, args)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1.024e-3


def differing(one, other):
    """How many posts differ in any label."""
    count = 0
    for ours, theirs in zip(*(pq.ParquetFile(path).iter_batches(columns=LABELS) for path in (one, other)), strict=True):
        count += np.any(
            [ours[name].fill_null(2).to_numpy() != theirs[name].fill_null(2).to_numpy() for name in LABELS], 0
        ).sum()
    return count


def main(posts: int = 4_000_000, suffix: str = "parquet", method: list[str] = ["by_nearest"], data: Path = DATA):  # noqa: B006
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch:
        source, events, ours, theirs = (
            Path(scratch, name) for name in (f"in.{suffix}", "ged.csv", "a.parquet", "b.parquet")
        )
        write_posts(source, posts, write_events(data, events, rng), rng)
        own = measured("tocsin", "corpus", source, "--events", events, "-o", ours, "--data-dir", scratch)
        rows = [["`tocsin corpus`", *(f"{figure:,.1f}" for figure in own), "", "", ""]]
        for name in method:
            peer = measured("benchmarks.corpus_balltree", source, events, theirs, name)
            ratios = (f"{peer[at] / own[at]:.2f}" for at in range(2))
            rows.append([f"BallTree, {name}", *(f"{figure:,.1f}" for figure in peer), *ratios, differing(ours, theirs)])
    print_table(
        [f"{posts:,} posts", "Seconds", "CPU seconds", "Peak MB", "Ratio", "CPU ratio", "Posts that differ"], rows
    )


if __name__ == "__main__":
    typer.run(main)
