"""What the benchmarks share: the real archive, and Markdown tables."""

import csv
import gzip
import os
import platform
from pathlib import Path

DATA = Path("../shared/data")


def archive(data):
    return data / "posts/ira_2015_2016.csv.gz"


def archive_rows(data):
    if not archive(data).exists():
        raise SystemExit(f"Skipped: {archive(data)} is absent. Pass --data.")
    with gzip.open(archive(data), "rt", newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(f"\n{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
