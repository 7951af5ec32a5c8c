"""The same corpus with scikit-learn's BallTree: `python -m benchmarks.corpus_balltree POSTS EVENTS OUT METHOD`.

It streams, works a day at a time, measures geodesics only in doubt, and writes as Tocsin does.
"""

import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import csv
from pyproj import Geod
from sklearn.neighbors import BallTree

from tocsin.events.corpus import PARQUET
from tocsin.events.nearby import in_space

DAYS, RADII = (1, 2, 3, 7), np.array([10, 20, 30, 50, 70])
ROWS_AT_ONCE = 2_000_000
GEOD = Geod(ellps="WGS84")


def vectors_of(points):
    """A tree of points in space is several times faster than one with the haversine metric, and all but exact."""
    return in_space(*points.T).T.copy()


def in_doubt(km):
    return np.searchsorted(RADII, km) != np.searchsorted(RADII, km + 0.001)


def rings(km, posts, events):
    """The first radius that holds each distance. `posts` and `events` give the points of the doubtful ones."""
    doubt = np.flatnonzero(in_doubt(km))
    km[doubt] = GEOD.inv(*posts(doubt).T[::-1], *events(doubt).T[::-1])[2] / 1000
    return np.searchsorted(RADII, km)


def by_radius(posts, events, offsets):
    """One tree of the fortnight's events, and every pair within reach."""
    found, km = BallTree(vectors_of(events), 10).query_radius(vectors_of(posts), RADII[-1], return_distance=True)
    post, event = np.repeat(np.arange(len(posts)), list(map(len, found))), np.concatenate(found)
    ring = rings(np.concatenate(km), lambda at: posts[post[at]], lambda at: events[event[at]])
    nearest = np.full(15 * len(posts), 5, np.int8)
    np.minimum.at(nearest, (offsets[event] + 7) * len(posts) + post, ring.astype(np.int8))
    return nearest.reshape(15, -1)


def by_nearest(posts, events, offsets):
    """The nearest event of each of eight spans of days, for the posts that have any within reach."""
    nearest, points, vectors = np.full((15, len(posts)), 5, np.int8), vectors_of(posts), vectors_of(events)
    close = np.flatnonzero(BallTree(vectors, 10).query_radius(points, RADII[-1], count_only=True))
    for low, high in ((1, 1), (2, 2), (3, 3), (4, 7), (-1, -1), (-2, -2), (-3, -3), (-7, -4)):
        some = np.flatnonzero((offsets >= low) & (offsets <= high))
        if len(some) and len(close):
            km, at = BallTree(vectors[some], 10).query(points[close])
            event = some[at[:, 0]]
            nearest[low + 7, close] = rings(km[:, 0], lambda at: posts[close[at]], lambda at, e=event: events[e[at]])
    return nearest


def labels(points, day, events, event_day, method):
    nearest, order = np.full((15, len(day)), 5, np.int8), np.argsort(day, kind="stable")
    for posts in np.split(order, np.flatnonzero(np.diff(day[order])) + 1):
        offsets = event_day - day[posts[0]]
        if (some := (abs(offsets) <= 7) & (offsets != 0)).any():
            nearest[:, posts] = method(points[posts], events[some], offsets[some])
    for name, side, known in (
        ("pre", nearest[8:], event_day.max() - day),
        ("post", nearest[6::-1], day - event_day.min()),
    ):
        for days in DAYS:
            ring = side[:days].min(0)
            for at, km in enumerate(RADII):
                yield f"{name}{days}geo{km}", pa.array((ring <= at).view(np.int8), mask=known < days)


def batches(path):
    if path.endswith(".parquet"):
        return pq.ParquetFile(path, pre_buffer=False).iter_batches(ROWS_AT_ONCE)
    return csv.open_csv(path, csv.ReadOptions(block_size=128 << 20), csv.ParseOptions(newlines_in_values=True))


def main(posts, event_file, out, method):
    table = csv.read_csv(event_file)
    events = np.column_stack([table["latitude"], table["longitude"]])
    event_day, writer = table["date_start"].cast(pa.int32()).to_numpy(), None
    for batch in batches(posts):
        day = batch["time"].cast(pa.date32()).cast(pa.int32()).to_numpy()
        found = dict(labels(np.column_stack([batch["lat"], batch["lon"]]), day, events, event_day, globals()[method]))
        batch = pa.table(dict(zip(batch.schema.names, batch.columns, strict=True)) | found)
        writer = writer or pq.ParquetWriter(out, batch.schema, **PARQUET)
        writer.write_table(batch)
    writer.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
