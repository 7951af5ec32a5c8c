"""A table's posts that have their own coordinates, read a column at a time.

Only plainly written values are read here. Any other row is left to `plain.parse_row`, which has the last word.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tocsin.errors import InputError, RowError
from tocsin.streams.items import Item
from tocsin.streams.platforms import facebook
from tocsin.tables import Row
from tocsin.tables.blocks import Block
from tocsin.tables.posts import MAX_POST_CHARS
from tocsin.tables.times import TimeReader
from tocsin.tables.values import MAX_FIELD_CHARS, MISSING

TIME = pa.timestamp("ms", "UTC")
PINNED = pa.schema(
    {"row": pa.int64(), "id": pa.string(), "time": TIME, "text": pa.string(), "lat": pa.float64(), "lon": pa.float64()}
)


class Sifted(NamedTuple):
    pinned: pa.RecordBatch
    others: list[Item]


def _is_text(column: pa.Array) -> bool:
    return column.type in (pa.string(), pa.large_string(), pa.string_view())


def _text(column: pa.Array, longest: int) -> pa.Array:
    """Here and below, null stands for a value that is not plain."""
    if not _is_text(column):
        return pa.nulls(len(column), pa.string())
    text = pc.utf8_trim_whitespace(column.cast(pa.string()))
    sizes = pc.binary_length(text)
    return _where(pc.and_(pc.greater(sizes, 0), pc.less_equal(sizes, longest)), text)


def _where(plain: pa.Array, values: pa.Array) -> pa.Array:
    return values if plain.true_count == len(plain) else pc.if_else(plain, values, None)


def _ids(column: pa.Array) -> pa.Array:
    if pa.types.is_integer(column.type):
        return column.cast(pa.string())
    ids = _text(column, MAX_FIELD_CHARS)
    if pc.ascii_is_decimal(ids).true_count == len(ids):
        return ids
    odd = pc.or_(pc.is_in(ids, pa.array(MISSING)), pc.match_substring_regex(ids, r"\.0$|[eE]\+"))
    return _where(pc.invert(odd), ids)


def _degrees(column: pa.Array, limit: int) -> pa.Array:
    if not (_is_text(column) or pa.types.is_floating(column.type) or pa.types.is_integer(column.type)):
        return pa.nulls(len(column), pa.float64())
    try:
        degrees = column.cast(pa.float64())
    except pa.ArrowInvalid:
        text = column.cast(pa.string())
        degrees = _where(pc.match_substring_regex(text, r"^-?\d+(\.\d+)?$"), text).cast(pa.float64())
    return _where(pc.less_equal(pc.abs(degrees), limit), degrees)


def _milliseconds(column: pa.Array, times: TimeReader) -> pa.Array:
    for zone in ("UTC", None) if _is_text(column) else ():
        with suppress(pa.ArrowInvalid):  # a column has a zone throughout, or nowhere
            column = column.cast(pa.timestamp("us", zone))
            break
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        with suppress(pa.ArrowInvalid):
            return pc.divide(column.cast(pa.timestamp("us", "UTC")).cast(pa.int64()), 1000)
    if pa.types.is_integer(column.type) and (ends := pc.min_max(column).as_py())["min"]:
        for low, factor in ((10**9, 1000), (10**12, 1)):
            if low <= ends["min"] and ends["max"] < 10 * low:
                return pc.multiply(column.cast(pa.int64()), factor)
    if not (_is_text(column) or pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        return pa.nulls(len(column), pa.int64())

    def read(value: object) -> int | None:
        with suppress(RowError, InputError):
            return times.milliseconds(value)
        return None

    coded = column.dictionary_encode()
    return pa.array(map(read, coded.dictionary.to_pylist()), pa.int64()).take(coded.indices)


def sift(block: Block, times: TimeReader | None) -> tuple[pa.RecordBatch, Iterable[Row]]:
    """The pinned posts, and the other rows."""
    if times is None or "lat" not in block.fields or facebook.URL in block.fields:
        return pa.RecordBatch.from_pylist([], PINNED), block.rows()
    rows = pa.array(np.arange(block.first, block.first + len(block)))
    time, (earliest, latest) = _milliseconds(block.column("time"), times), times.span_ms()
    lat, lon = _degrees(block.column("lat"), 90), _degrees(block.column("lon"), 180)
    columns = [
        rows,
        _ids(block.column("id") if "id" in block.fields else rows),
        _where(pc.and_(pc.greater_equal(time, earliest), pc.less_equal(time, latest)), time).cast(TIME),
        _text(block.column("text"), MAX_POST_CHARS),
        _where(pc.or_(pc.not_equal(lat, 0), pc.not_equal(lon, 0)), lat),
        lon,
    ]
    posts = pa.record_batch(columns, PINNED)
    if not any(column.null_count for column in columns):
        return posts, ()
    plain = np.logical_and.reduce([column.is_valid().to_numpy(zero_copy_only=False) for column in columns])
    return posts.filter(plain), block.rows(np.flatnonzero(~plain))
