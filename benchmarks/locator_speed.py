"""The locator's speed beside flashgeotext, in CPU time on one core: `python -m benchmarks.locator_speed`."""

import csv
import gzip
import random
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import typer
from flashgeotext.geotext import GeoText

from benchmarks.locator import open_locator
from tocsin.records import Clues

BLOCK = 10_000


def seconds(method: Callable[[str], object], texts: Sequence[str]) -> float:
    start = time.process_time()
    for text in texts:
        method(text)
    return time.process_time() - start


def main(data: Path = Path("../shared/data")) -> None:
    with gzip.open(data / "posts/ira_2015_2016.csv.gz", "rt", encoding="utf-8", newline="") as file:
        texts = list(dict.fromkeys(row["content"] for row in csv.DictReader(file)))
    random.Random(0).shuffle(texts)
    open_locator()
    start = time.perf_counter()
    ours = partial(open_locator().locate, clues=Clues())
    print(f"The compiled index opens in {time.perf_counter() - start:.3f} s.\n")

    # The two take turns, so that a busy machine slows both. Each sees each post once, starting with empty caches.
    theirs = GeoText().extract
    blocks = [texts[at : at + BLOCK] for at in range(0, len(texts), BLOCK)]
    timings = [(len(block), seconds(ours, block), seconds(theirs, block)) for block in blocks]
    print("| Distinct posts | Tocsin, posts/s | flashgeotext, posts/s | Ratio |\n|---|--:|--:|--:|")
    for title, part in [("First", timings[:1]), ("All", timings), ("Last", timings[-6:])]:
        count, mine, other = map(sum, zip(*part, strict=True))
        print(f"| {title} {count:,} | {count / mine:,.0f} | {count / other:,.0f} | {other / mine:.2f} |")

    print("\n| One post of | µs a character at 2,000 | at 20,000 | at 200,000 |\n|---|--:|--:|--:|")
    for title, material in [
        ("tweets joined together", " ".join(texts[:20_000])),
        ("nothing but towns", "in Springfield, Paris and San Jose near Homs " * 20_000),
        ("one hashtag", "#" + "AleppoUnderFire" * 60_000),
        ("Chinese without spaces", "昨天在乌鲁木齐发生爆炸" * 80_000),
    ]:
        costs = []
        for size in (2_000, 20_000, 200_000):
            posts = [material[: size - at] for at in range(3)]
            costs.append(min(seconds(partial(open_locator().locate, clues=Clues()), [post]) for post in posts) / size)
        print(f"| {title} | " + " | ".join(f"{cost * 1e6:.1f}" for cost in costs) + " |")


if __name__ == "__main__":
    typer.run(main)
