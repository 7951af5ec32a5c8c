"""The locator's speed beside flashgeotext, in CPU time on one core: `python -m benchmarks.locator_speed`."""

import csv
import gzip
import random
import re
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

import typer
from flashgeotext.geotext import GeoText

from benchmarks.locator import conflict_posts, idrisi, open_locator
from tocsin.batching import batched
from tocsin.records import Clues

BATCH = 4096
SCRIPTS = {"Cyrillic": "[а-яА-Я]", "Arabic": "[ء-ي]", "English": ""}


def seconds(method: Callable[[list[str]], object], texts: list[str]) -> float:
    start = time.process_time()
    method(texts)
    return time.process_time() - start


def tocsin() -> Callable[[list[str]], object]:
    """A locator that has seen no post."""
    locator = open_locator()
    return lambda texts: locator.locate_many(texts, [Clues()] * len(texts))


def compare(title: str, texts: list[str], size: int, extractor: GeoText) -> None:
    """The two take turns, so that a busy machine slows both. Each sees each post once."""
    ours, mine, other = tocsin(), 0.0, 0.0
    for block in batched(texts, BATCH):
        mine += sum(seconds(ours, batch) for batch in batched(block, size))
        other += seconds(lambda posts: deque(map(extractor.extract, posts), 0), block)
    rates = f"{len(texts) / mine:,.0f} | {len(texts) / other:,.0f} | {other / mine:.2f}"
    print(f"| {title} | {len(texts):,} | {size:,} | {rates} |")


def main(data: Path = Path("../shared/data")) -> None:
    with gzip.open(data / "posts/ira_2015_2016.csv.gz", "rt", encoding="utf-8", newline="") as file:
        texts = list(dict.fromkeys(row["content"] for row in csv.DictReader(file)))
    random.Random(0).shuffle(texts)
    open_locator()
    start = time.perf_counter()
    open_locator()
    print(f"The compiled index opens in {time.perf_counter() - start:.3f} s.\n")

    extractor = GeoText()
    print(
        "| Posts | Distinct | In a batch | Tocsin, posts/s | flashgeotext, posts/s | Ratio |\n|---|--:|--:|--:|--:|--:|"
    )
    compare("Archive, first", texts[:10_000], BATCH, extractor)
    compare("Archive", texts, BATCH, extractor)
    scripts = [next(name for name, letters in SCRIPTS.items() if re.search(letters, text)) for text in texts]
    for name in SCRIPTS:
        compare(
            f"Archive, {name}",
            [text for text, its in zip(texts, scripts, strict=True) if its == name],
            BATCH,
            extractor,
        )
    for title, cases in (("Conflict posts", conflict_posts(data)), ("IDRISI", idrisi(data))):
        compare(title, list(dict.fromkeys(case.text for case in cases)), BATCH, extractor)
    for size in (500, 50, 10, 1):
        compare("Archive, first", texts[: min(10_000, 2_000 * size)], size, extractor)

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
            costs.append(min(seconds(tocsin(), [post]) for post in posts) / size)
        print(f"| {title} | " + " | ".join(f"{cost * 1e6:.1f}" for cost in costs) + " |")


if __name__ == "__main__":
    typer.run(main)
