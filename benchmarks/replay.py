"""The main job on the real archive, through the command line: `python -m benchmarks.replay`."""

import json
import random
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import typer

from benchmarks.sample import DATA, archive, archive_rows, print_table
from tests.support import Tocsin, write_csv


def measured(cli, *args, kill_after_s=None):
    """Output, seconds, and the peak in MB of the resident memory of the command and all its children together."""
    began, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as out, cli.start(*args, stdout=out, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                peak = max(peak, sum(member.memory_info().rss for member in [parent, *parent.children(recursive=True)]))
            if kill_after_s and time.perf_counter() - began > kill_after_s:
                process.kill()
            time.sleep(0.1)
        assert process.returncode == (-9 if kill_after_s else 0)
        out.seek(0)
        return out.read(), time.perf_counter() - began, peak / 1e6


def main(data: Path = DATA):
    rows, table = archive_rows(data), []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        first, second = (Tocsin(folder / name, TOCSIN_CACHE_DIR=str(folder / "cache")) for name in "ab")

        def step(label, cli, *args, **options):
            out, seconds, peak = measured(cli, *args, **options)
            table.append([label, f"{seconds:.1f}", f"{peak:,.0f}"])
            return out, seconds

        step(
            "First `replay` of one post: converts the model, compiles the gazetteer",
            Tocsin(folder / "c", TOCSIN_CACHE_DIR=str(folder / "cache")),
            "replay",
            write_csv(folder / "one.csv", rows[:1]),
        )
        account, seconds = step("`replay` of the archive", first, "replay", archive(data), "--format", "jsonl")
        cells, _ = step("`cells`", first, "cells", "--format", "csv")
        step("`export` of Syria to Zarr", first, "export", folder / "syria.zarr", "--bbox", "35.5,32.3,42.5,37.4")
        step("`export` of Syria to GeoTIFF", first, "export", folder / "syria.tif", "--bbox", "35.5,32.3,42.5,37.4")
        step("`export` of the globe to Zarr", first, "export", folder / "globe.zarr", "--bbox", "-180,-90,180,90")
        step("`replay` again", first, "replay", archive(data))
        twice = first.cells() == cells

        random.Random(0).shuffle(rows)
        shuffled = write_csv(folder / "shuffled.csv", rows)
        measured(second, "replay", shuffled, "--batch-size", 1000, kill_after_s=seconds / 2)
        rest = second.replay(shuffled, "--batch-size", 7001)
        print_table(["Step", "Seconds", "Peak MB"], table)
        print(json.dumps(json.loads(account), indent=1, ensure_ascii=False))
        print(f"`cells` is identical after a second replay: {twice}")
        print(f"and shuffled, in other batches, killed with {rest['counted']:,} posts to go: {second.cells() == cells}")


if __name__ == "__main__":
    typer.run(main)
