"""What imprints cost, and campaigns under load and on real share logs: `python -m benchmarks.campaigns_costs`."""

import csv
import gzip
import random
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import typer
from msgspec.structs import replace

from benchmarks.sample import DATA, archive_rows, print_table
from tests.support import Tocsin, imprint, json_lines, scored, write, write_csv
from tocsin.agents import stages
from tocsin.agents.imprints import Imprinter
from tocsin.alerts.campaigns.bursts import DEFAULT_RULE
from tocsin.alerts.campaigns.finder import find_campaigns
from tocsin.alerts.campaigns.share import coordinated_share
from tocsin.alerts.copies import group
from tocsin.app import parts
from tocsin.app.archive import Archive
from tocsin.settings import load_settings
from tocsin.store.flagged import flag_counts, flagged
from tocsin.streams.rejects import Rejects
from tocsin.tables import ReadOptions
from tocsin.weeks import HOUR_MS


def timed(seconds, name, function, *args):
    began = time.process_time()
    result = function(*args)
    seconds[name] += time.process_time() - began
    return result


def replay_costs(rows, folder):
    """The stages one after another, as a replay calls them."""
    settings, seconds, placed = load_settings(data_dir=folder / "replay", device="cpu", threads=1), Counter(), 0
    hasher, locator, scorer = parts.hasher(settings), parts.locator(settings), parts.scorer(settings)
    batches = Archive([write_csv(folder / "rows.csv", rows)], ReadOptions(), Rejects(folder)).batches(hasher, 4096)
    imprinter = Imprinter(hasher)
    with parts.store(settings) as store:
        writer = store.writer(hasher.fingerprint())
        while batch := timed(seconds, "Reading", next, batches, None):
            batch = timed(seconds, "Locating", stages.locate, batch, locator, writer.grid, None)
            timed(seconds, "of which imprints", imprinter, batch.placed)
            batch = timed(seconds, "Scoring", stages.score, batch, scorer, hasher)
            timed(seconds, "Writing", writer.apply, timed(seconds, "Writing", writer.prepare, batch))
            placed += len(batch.scored)
        names = ["Reading", "Locating", "Scoring", "of which imprints", "Writing"]
        print_table(
            [f"{len(rows):,} posts, {placed:,} placed", "CPU seconds"], [(n, f"{seconds[n]:.2f}") for n in names]
        )
        sizes = Counter()
        for key in store.call("KEYS", "*"):
            sizes["Traces" if b":traces:" in key else "All else"] += store.call("MEMORY USAGE", key, "SAMPLES", 0)
        print_table(["In the store", "Bytes a placed post"], [(name, size // placed) for name, size in sizes.items()])


def under_load(rows, folder):
    rng, seconds = random.Random(0), Counter()
    texts = [row["content"] for row in rows]
    headline, words = max(texts[:20], key=len), " ".join(texts).split()
    flood = [imprint(f"{rng.choice(words)} {headline} {rng.choice(words)}") for _ in range(50_000)]
    labels = timed(seconds, "Grouping 50,000 variants of one text", group, [made.sketch for made in flood])
    posts = [scored(key, author=key, imprint=made) for key, made in enumerate(flood)]
    found = timed(seconds, "Finding them as a campaign", list, find_campaigns(posts))
    print(f"The variants make {len(set(labels))} groups, and campaigns of {[len(one.posts) for one in found]} posts.\n")

    start = posts[0].time_ms
    with parts.store(load_settings(data_dir=folder / "busy")) as store:
        writer = store.writer("key")
        for hour in range(6):
            busy = [
                scored(key, author=key, scores=(key % 100 == 0, 0), imprint=imprint(texts[key]))
                for key in range(5000 * hour, 5000 * (hour + 1))
            ]
            write(writer, [replace(post, time_ms=start + post.key * HOUR_MS // 5000) for post in busy])
        flags = [flag for hour in flagged(store, flag_counts(store, store.weeks())).values() for flag in hour]
        name = "The share of a 6-hour alert, in a feed of 5,000 placed posts an hour"
        timed(seconds, name, coordinated_share, store, flags, start + 6 * HOUR_MS)
    print_table(["Under load", "CPU seconds"], [(name, f"{spent:.2f}") for name, spent in seconds.items()])


def share_logs(data, folder):
    """Real shares of links, with no text and no labels, against a count of every window of every link."""
    with gzip.open(data / "text/coortweet/german_elections.csv.gz", "rt") as file:
        shares = [share for share in csv.DictReader(file) if share["url_id"]]
    rows, by_link = [], defaultdict(list)
    for number, share in enumerate(shares):
        link = f"https://links.example/{share['url_id']}"
        rows.append({"id": number, "time": share["timestamp"], "author": share["account_id"], "text": link})
        by_link[link].append((float(share["timestamp"]) * 1000, share["account_id"], str(number)))
    dense = set()
    for posts in by_link.values():
        for first, _, _ in posts:
            window = [post for post in posts if 0 <= post[0] - first <= DEFAULT_RULE.window_ms]
            if len({account for _, account, _ in window}) >= DEFAULT_RULE.accounts:
                dense.update(number for _, _, number in window)
    cli = Tocsin(folder / "logs")
    found = json_lines(cli("campaigns", write_csv(folder / "logs.csv", rows), "--format", "jsonl").stdout)
    reported = {post for campaign in found for post in campaign["post_ids"]}
    print(
        f"CooRTweet: {len(found):,} campaigns hold {len(reported):,} of {len(rows):,} shares. Counting every window "
        f"finds {len(dense):,} shares in bursts, of which {len(dense - reported)} were not reported."
    )


def main(data: Path = DATA, posts: int = 40_000):
    rows = archive_rows(data)
    rows = rows[len(rows) // 2 :][:posts]
    with tempfile.TemporaryDirectory() as scratch:
        replay_costs(rows, Path(scratch))
        under_load(rows, Path(scratch))
        share_logs(data, Path(scratch))


if __name__ == "__main__":
    typer.run(main)
