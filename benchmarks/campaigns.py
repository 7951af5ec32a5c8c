"""Planted campaigns, found through the command line: `python -m benchmarks.campaigns [--toolkit PROGRAM]`."""

import random
import resource
import shutil
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path

import typer

from benchmarks.campaigns_planting import Planter
from benchmarks.sample import DATA, archive_rows, print_table
from tests.support import Tocsin, json_lines, write_csv


def timed(run):
    """Its result, then seconds on the clock and of CPU in child processes."""
    began, before = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    result = run()
    return result, time.perf_counter() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def recovered(plants, found):
    """For each plant, its posts in the reported campaign with most of them, unless they are a minority there."""
    campaign_of = {post: at for at, ids in enumerate(found) for post in ids}
    for plant in plants:
        votes = Counter(campaign_of[post] for post in plant.ids if post in campaign_of)
        at, posts = max(votes.items(), key=lambda vote: vote[1], default=(0, 0))
        yield posts if posts and 2 * posts > len(found[at]) else 0


def print_quality(plants, decoys, found, native):
    """`native` are the posts reported in the archive with nothing planted, which has campaigns of its own."""
    hits = list(recovered(plants, found))
    whole = sum(2 * posts > len(plant.ids) for plant, posts in zip(plants, hits, strict=True))
    new = [ids - native for ids in found if 2 * len(ids & native) <= len(ids)]
    reported = set().union(*found)
    table = [
        ("Recall", sum(hits) / sum(len(plant.ids) for plant in plants), whole / len(plants)),
        ("Precision, without the archive's own", sum(hits) / len(reported - native), whole / len(new)),
        ("Precision, with those counted as wrong", sum(hits) / len(reported), whole / len(found)),
    ]
    print_table(["", "Posts", "Campaigns"], [(name, f"{a:.3f}", f"{b:.3f}") for name, a, b in table])

    parts = defaultdict(list)
    for plant, posts in zip(plants, hits, strict=True):
        names = [f"kind: {plant.kind}", f"size: {'10 or more' if len(plant.ids) >= 10 else '5 to 9'}"]
        names += [f"language: {plant.language}", f"words edited: {plant.rate:.0%}"] * (plant.kind == "text")
        for name in names:
            parts[name].append((posts, len(plant.ids)))
    rows = [
        (name, len(got), f"{sum(a for a, _ in got) / sum(b for _, b in got):.3f}", sum(2 * a > b for a, b in got))
        for name, got in sorted(parts.items())
    ]
    print_table(["Planted", "Campaigns", "Recall of posts", "Campaigns found"], rows)
    wrong = Counter()
    for decoy in decoys:
        wrong[decoy.kind] += len(decoy.ids & reported)
    print_table(["Decoy", "Posts reported"], wrong.items())


def toolkit_seconds(program, rows, folder):
    """With its default threshold and one process. Every edge is kept, since a planted pair posts together once."""
    table = [
        {"id": row["id"], "user": row["author_id"], "name": "", "repost": "r" * int(row["retweet"]), "reply": ""}
        | {"text": row["content"], "time": datetime.fromisoformat(row["publish_date"] + "Z").timestamp(), "urls": ""}
        for row in rows
    ]
    posts, read = write_csv(folder / "toolkit.csv", table), folder / "toolkit.db"

    def seconds(*args):
        return timed(lambda: subprocess.run([program, *map(str, args)], check=True, capture_output=True))[1:]

    yield "toolkit, reading the file", *seconds(read, "preprocess", "--format", "csv", posts)
    for name, window_s in (("the same 10-minute window", 600), ("its default of one minute", 60)):
        options = "--time_window", window_s, "--min_edge_weight", 1, "--n_cpus", 1
        fresh = shutil.copy(read, folder / "network.db")
        yield f"toolkit, then the network with {name}", *seconds(fresh, "compute", "co_similar_tweet", *options)


def main(
    data: Path = DATA,
    toolkit: Path | None = None,
    seed: int = 2027,
    mix: str = "final",
    campaigns: int = 400,
):
    """--toolkit is the path of coordination-network-toolkit's `compute_networks`, which may be in another venv."""
    archive = [{"id": str(number), **row} for number, row in enumerate(archive_rows(data))]
    planter = Planter(data, archive, seed, mix)
    plants = [planter.campaign() for _ in range(campaigns)]
    decoys = [decoy for _ in range(25) for decoy in planter.decoys()]
    rows = archive + planter.rows
    random.Random(seed).shuffle(rows)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        cli = Tocsin(folder / "data")

        def find(path):
            return [set(found["post_ids"]) for found in json_lines(cli("campaigns", path, "--format", "jsonl").stdout)]

        native = find(write_csv(folder / "archive.csv", archive))
        planted = write_csv(folder / "planted.csv", rows)
        found, *seconds = timed(lambda: find(planted))
        print(
            f"{len(rows):,} posts. The archive alone has {len(native)} campaigns, of {sum(map(len, native))} posts.\n"
        )
        print_quality(plants, decoys, found, set().union(*native))
        times = [("tocsin campaigns", *seconds)]
        times += toolkit_seconds(toolkit, rows, folder) if toolkit else []
        print_table(["Step", "Seconds", "CPU seconds"], [(name, f"{a:.1f}", f"{b:.1f}") for name, a, b in times])


if __name__ == "__main__":
    typer.run(main)
