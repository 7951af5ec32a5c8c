"""A file's posts with their places, in columns, for labelling against events."""

import secrets
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby

import msgspec
import pyarrow as pa

from tocsin.app import parts
from tocsin.batching import batched
from tocsin.errors import InputError
from tocsin.events.corpus import POSTS
from tocsin.geo.grid import Grid
from tocsin.geo.locator import Locator
from tocsin.geo.places import is_point
from tocsin.records import Basis, Location, Unplaced
from tocsin.settings import Settings
from tocsin.streams.files import PostFile
from tocsin.streams.hashing import Hasher
from tocsin.streams.intake import DELETION
from tocsin.streams.items import TABLE, Entry, Item, Removal, Skip
from tocsin.streams.pinned import PINNED, Sifted

_ROWS_AT_ONCE = 50_000
_FOUND = pa.schema([*PINNED, *map(POSTS.field, ("place", "country", "basis"))])


def _undeleted(items: Iterable[Sifted | Item], skipped: Counter[str]) -> Iterator[Sifted | Item]:
    """A platform's posts wait in a file with no name, since their deletions may come later."""
    hasher, gone, decoder = Hasher(secrets.token_hex()), set(), msgspec.json.Decoder(Entry)
    with tempfile.TemporaryFile() as waiting:
        for item in items:
            if isinstance(item, Removal):
                skipped[DELETION] += 1
                gone.add(item.deletion(hasher).key)
            elif isinstance(item, Entry) and item.source != TABLE:
                waiting.write(msgspec.json.encode(item) + b"\n")
            else:
                yield item
        waiting.seek(0)
        for entry in map(decoder.decode, waiting):
            post = entry.post(hasher)
            yield Skip("deleted") if gone & {post.key, post.author, post.alias} else entry


class PlacedPosts:
    """Iterate once. `skipped` tallies each record that gives no placed post."""

    def __init__(self, file: PostFile, settings: Settings) -> None:
        if "location_order" not in settings.model_fields_set:
            settings = settings.model_copy(update={"location_order": tuple(dict.fromkeys((Basis.GPS, *Basis)))})
        self._file = file
        self._settings = settings
        self._area = parts.area(settings)
        self._grid = parts.chosen_grid(settings) or Grid()
        # Naming the town around a point takes a hundred times as long as labelling it. Only an area needs that.
        self._takes_points = settings.location_order[:1] == (Basis.GPS,) and not self._area
        self.skipped: Counter[str] = Counter()

    @cached_property
    def _locator(self) -> Locator:
        return parts.locator(self._settings, self._area)

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        placed = 0
        for found in self._found():
            if len(found):
                placed += len(found)
                cells = self._grid.cells(found["lat"].to_numpy(), found["lon"].to_numpy())
                yield found.append_column("cell", pa.array(cells, pa.int32())).select(POSTS.names)
        if not placed:
            raise InputError(
                f"No post of {self._file.name} could be placed{' in that area' * bool(self._area)}. "
                "If it has coordinates, pass --column lat=NAME --column lon=NAME."
            )

    def _found(self) -> Iterator[pa.RecordBatch]:
        records = _undeleted(self._file.in_blocks() if self._takes_points else self._file, self.skipped)
        for kind, alike in groupby(records, lambda record: isinstance(record, Sifted)):
            if kind:
                yield from (self._merged(record) for record in alike if isinstance(record, Sifted))
            else:
                loose = (record for record in alike if not isinstance(record, Sifted))
                yield from map(self._located, batched(loose, _ROWS_AT_ONCE))

    def _merged(self, sifted: Sifted) -> pa.RecordBatch:
        unnamed = pa.nulls(len(sifted.pinned), pa.string())
        pinned = pa.record_batch([*sifted.pinned.columns, unnamed, unnamed, pa.repeat("gps", len(unnamed))], _FOUND)
        if not sifted.others:
            return pinned
        located = map(self._located, batched(sifted.others, self._settings.batch_size))
        return pa.concat_batches([pinned, *located]).sort_by("row")

    def _own_point(self, entry: Entry) -> Location | None:
        lat, lon = entry.clues.lat, entry.clues.lon
        usable = self._takes_points and lat is not None and lon is not None and is_point(lat, lon)
        return Location(lat or 0.0, lon or 0.0, Basis.GPS) if usable else None

    def _located(self, items: Sequence[Item]) -> pa.RecordBatch:
        entries = []
        for item in items:
            if isinstance(item, Entry) and item.text:
                entries.append((item, self._own_point(item)))
            else:
                self.skipped[item.reason if isinstance(item, Skip) else "no text"] += 1
        asked = [entry for entry, point in entries if not point]
        answers = iter(self._locator.locate_many([e.text for e in asked], [e.clues for e in asked]) if asked else ())
        rows = []
        for entry, point in entries:
            where = point or next(answers)
            if not isinstance(where, Location):
                self.skipped[where] += 1
            elif self._area and not self._area.holds(where):
                self.skipped[Unplaced.OUTSIDE] += 1
            else:
                post = entry.row, entry.label(), entry.time_ms, entry.text
                rows.append((*post, where.lat, where.lon, where.place, where.country, where.basis.value))
        return pa.RecordBatch.from_struct_array(pa.array(rows, pa.struct(_FOUND)))
