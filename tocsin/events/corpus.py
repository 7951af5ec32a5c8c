"""Placed posts with their labels, written as Parquet or CSV."""

from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import csv

from tocsin.errors import InputError
from tocsin.events.catalogue import Events
from tocsin.events.labels import LABELS, RADII_KM, Labeller
from tocsin.events.nearby import Array
from tocsin.files import FORMULA_STARTS, replacing
from tocsin.weeks import DAY_MS

POSTS = pa.schema(
    {"id": pa.string(), "time": pa.timestamp("ms", "UTC"), "text": pa.string()}
    | {"lat": pa.float64(), "lon": pa.float64(), "cell": pa.int32()}
    | dict.fromkeys(("place", "country", "basis"), pa.string())
)
_LABELLED = pa.schema([*POSTS, *((label, pa.int8()) for label in LABELS)])
_FORMULA = "^([" + "".join(f"\\x{ord(start):02x}" for start in FORMULA_STARTS) + "])"
PARQUET = {
    "use_dictionary": ["place", "country", "basis"],
    "column_encoding": dict.fromkeys(LABELS, "DELTA_BINARY_PACKED"),  # written twice as fast as a dictionary
    "write_statistics": ["time"],
    "write_batch_size": 16384,
}


@dataclass
class Tally:
    """Of the placed posts."""

    written: int = 0
    near: int = 0
    """With any label at 1."""
    left_out: int = 0
    incomplete: int = 0
    """With any label missing."""
    positives: Array = field(default_factory=lambda: np.zeros(len(LABELS), np.int64))


class _Csv:
    def __init__(self, file: IO[bytes], schema: pa.Schema) -> None:
        file.write(",".join(schema.names).encode() + b"\n")
        self._file = file

    def write_batch(self, batch: pa.RecordBatch) -> None:
        columns = dict(zip(batch.schema.names, batch.columns, strict=True))
        for name in {"id", "text", "place", "country"} & set(columns):
            inert = pc.replace_substring_regex(columns[name], _FORMULA, r"'\1")
            columns[name] = pc.if_else(pc.match_substring_regex(columns[name], r"^-\d+$"), columns[name], inert)
        csv.write_csv(pa.record_batch(columns), self._file, csv.WriteOptions(include_header=False, batch_size=8192))

    def close(self) -> None:
        pass


_WRITERS: dict[str, Any] = {".parquet": partial(pq.ParquetWriter, **PARQUET), ".csv": _Csv}


def check_output(out: Path, inputs: Iterable[Path]) -> None:
    if out.suffix.lower() not in _WRITERS or out.is_dir():
        raise InputError(f"{out} must be a file that ends in .parquet or .csv.")
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise InputError(f"{out} is one of the files to read. Choose another name for the corpus.")


def _labelled(posts: pa.RecordBatch, labeller: Labeller, near_only: bool, tally: Tally) -> pa.RecordBatch:
    day = posts["time"].cast(pa.int64()).to_numpy() // DAY_MS
    values, known = labeller.label(posts["lat"].to_numpy(), posts["lon"].to_numpy(), day)
    near = np.bitwise_or.reduce(values).view(bool)
    tally.near += int(near.sum())
    tally.incomplete += int((~known.all(0)).sum())
    tally.positives += [np.count_nonzero(row) for row in values]
    valid = [None if row.all() else pa.py_buffer(np.packbits(row, bitorder="little")) for row in known]
    labels = [
        pa.Array.from_buffers(pa.int8(), len(posts), [valid[at // len(RADII_KM)], pa.py_buffer(row)])
        for at, row in enumerate(values)
    ]
    batch = pa.record_batch([*posts.columns, *labels], _LABELLED)
    batch = batch.filter(near) if near_only else batch
    tally.written += len(batch)
    tally.left_out += len(posts) - len(batch)
    return batch


def write_corpus(
    batches: Iterable[pa.RecordBatch], events: Events, out: Path, near_only: bool = False, labels_only: bool = False
) -> Tally:
    """Each batch has the columns of `POSTS`. The file appears only whole, and only its owner can read it."""
    labeller, tally = Labeller(events), Tally()
    names = ["id", *LABELS] if labels_only else _LABELLED.names

    def write(posts: pa.RecordBatch) -> None:
        if len(batch := _labelled(posts, labeller, near_only, tally)):
            writer.write_batch(batch.select(names))

    out.parent.mkdir(parents=True, exist_ok=True)
    with replacing(out) as draft, draft.open("wb") as file:
        draft.chmod(0o600)
        writer = _WRITERS[out.suffix.lower()](file, pa.schema(map(_LABELLED.field, names)))
        # One batch is labelled and written while the next is read.
        with closing(writer), ThreadPoolExecutor(1) as background:
            writing: Future[None] = background.submit(lambda: None)
            for posts in batches:
                writing.result()
                writing = background.submit(write, posts)
            writing.result()
    return tally
