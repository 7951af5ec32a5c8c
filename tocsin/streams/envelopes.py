"""Batches as bytes."""

from collections.abc import Iterator

import msgspec

from tocsin.batching import holding, records
from tocsin.records import Batch

MAX_BYTES = 256 * 1024
MAX_RECORDS = 1024

encode = msgspec.msgpack.Encoder().encode
decode = msgspec.msgpack.Decoder(Batch).decode
UNREADABLE = (msgspec.DecodeError, UnicodeError, RecursionError)
"""What `decode` may raise."""


def split(batch: Batch) -> Iterator[Batch]:
    """Pieces that each fit an envelope. A post that is larger than one by itself travels alone."""
    contents = records(batch)
    # A batch with a receipt was cut to size before it got one, and is accounted for whole.
    if batch.receipt or len(contents) <= 1 or (len(contents) <= MAX_RECORDS and len(encode(batch)) <= MAX_BYTES):
        yield batch
    else:
        middle = len(contents) // 2
        yield from split(holding(batch, contents[:middle]))
        yield from split(holding(batch, contents[middle:]))
