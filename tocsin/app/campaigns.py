"""Campaigns in a file or in the store, with their places named."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from tocsin.agents.imprints import Imprinter
from tocsin.alerts.campaigns.bursts import Rule, in_bursts
from tocsin.alerts.campaigns.clocks import DAY_MS, clocked, too_coarse_ms
from tocsin.alerts.campaigns.finder import Campaign, find_campaigns
from tocsin.alerts.campaigns.summary import Summary, in_order, stored_campaigns, summarise
from tocsin.app import parts
from tocsin.batching import batched
from tocsin.errors import InputError
from tocsin.geo.grid import Grid
from tocsin.geo.locator import Locator
from tocsin.records import Imprint, Location, Post
from tocsin.settings import Settings
from tocsin.store.coordination import traces_in
from tocsin.store.store import Store
from tocsin.store.traces import Trace
from tocsin.streams.files import PostFile, open_posts
from tocsin.streams.hashing import Hasher
from tocsin.streams.items import TABLE, Entry, Removal
from tocsin.streams.rejects import Rejects
from tocsin.streams.sorting import by_time
from tocsin.tables import ReadOptions
from tocsin.weeks import HOUR_MS, hours_of, week_of_hour

Weeks = tuple[str | None, str | None]
"""The first and the last, either of which may be open."""

_BATCH = 2048
_LOCATED_AT_ONCE = 128
_NAME_IN_ID = re.compile(r"(?:(?<=/users/)|(?<=/@))[^/]+")

log = logging.getLogger(__name__)


class Places:
    """Opens the gazetteer only if there is a campaign to place."""

    def __init__(self, settings: Settings, grid: Grid) -> None:
        self._settings = settings
        self._grid = grid
        self._names: dict[int, str] = {}

    @cached_property
    def _locator(self) -> Locator:
        return parts.locator(self._settings, parts.area(self._settings))

    def cells(self, posts: Iterable[Post]) -> dict[int, int]:
        """By key, for those that can be placed."""
        cells = {}
        for batch in batched(posts, self._settings.batch_size):
            found = self._locator.locate_many([post.text for post in batch], [post.clues for post in batch])
            for post, where in zip(batch, found, strict=True):
                if isinstance(where, Location):
                    cells[post.key] = self._grid.cell(where.lat, where.lon)
        return cells

    def names(self, campaign: Summary) -> list[str]:
        """The place with most posts first."""
        posts: Counter[str] = Counter()
        for cell, count in campaign.cells.items():
            if cell not in self._names:
                lat, lon = self._grid.centre(cell)
                town = self._locator.nearest(lat, lon)
                self._names[cell] = f"{town.name}, {town.country}" if town else f"{lat:.2f}, {lon:.2f}"
            posts[self._names[cell]] += count
        return [name for name, _ in posts.most_common()]


class _Read(Trace, frozen=True, gc=False):
    """A file's post. It has no cell, and no imprint until it is sorted."""

    label: str
    post: Post


def _label(entry: Entry) -> str:
    """A Mastodon id is an address with the account's name in it."""
    return entry.label() if entry.source == TABLE else _NAME_IN_ID.sub("…", entry.label())


def _originals(
    file: PostFile, hasher: Hasher, weeks: Weeks, deleted: set[int], on_progress: Callable[[], None]
) -> Iterator[_Read]:
    """The posts that could be in a campaign."""
    first, last = weeks
    authored: Counter[bool] = Counter()
    for items in batched(file.items(reposts=False), _BATCH):
        for item in items:
            if isinstance(item, Removal):
                deleted.add(item.deletion(hasher).key)
            elif isinstance(item, Entry) and item.text:
                authored[item.author is not None] += 1
                week = week_of_hour(item.time_ms // HOUR_MS)
                if item.author and not item.is_repost() and (first or week) <= week <= (last or week):
                    post = item.post(hasher)
                    yield _Read(post.key, post.time_ms, post.author, 0, Imprint(), _label(item), post)
        on_progress()
    if authored[False] and not authored[True]:
        raise InputError(
            f"{file.name} names no authors, and a campaign is a group of accounts. "
            "Pass --column author=NAME to say which column holds them."
        )
    if authored[False]:
        log.warning("Left out %s posts with no author.", f"{authored[False]:,}")


def _timed(name: str, reads: Iterable[_Read], rule: Rule) -> Iterator[_Read]:
    step_ms, times = too_coarse_ms(rule), set()
    for read in (rest := iter(reads)):
        yield read
        if not step_ms or read.time_ms % step_ms:
            yield from rest
            return
        times.add(read.time_ms)
    dates = not any(time_ms % DAY_MS for time_ms in times)
    if len(times) > (0 if dates else 1):
        has, minutes = ("dates but no times of day", 1440) if dates else ("only whole hours for times", 60)
        raise InputError(
            f"{name} has {has}, so minutes cannot be told apart. Pass --column time=NAME if another column has "
            f"them, or --window {minutes} to compare posts that far apart."
        )


def _imprinted(reads: Iterable[_Read], rule: Rule) -> Iterator[_Read]:
    # Nothing is stored, so the key need not be secret, and a fixed one finds the same campaigns on every machine.
    imprinter = Imprinter(Hasher("campaigns in a file"))
    # Where too few accounts posted anything at all, no text needs reading.
    for batch in batched((read for _, read in in_bursts(reads, rule)), _BATCH):
        for read, imprint in zip(batch, imprinter([read.post for read in batch]), strict=True):
            yield replace(read, imprint=imprint)


def in_file(
    path: Path,
    options: ReadOptions,
    settings: Settings,
    places: Places,
    rule: Rule,
    weeks: Weeks = (None, None),
    on_progress: Callable[[int, float | None], None] = lambda read, share: None,
) -> list[Summary]:
    """Among all its posts, placed or not. Only the posts of campaigns are located."""
    deleted: set[int] = set()

    def texts_of(posts: Sequence[_Read]) -> Iterator[str]:
        return (read.post.text for read in posts if deleted.isdisjoint((read.key, read.author, read.post.alias)))

    def summaries(campaigns: Iterable[Campaign[_Read]]) -> Iterator[Summary]:
        for some in batched(campaigns, _LOCATED_AT_ONCE):
            cells = places.cells(read.post for campaign in some for read in campaign.posts)
            for campaign in some:
                own = [cells[read.key] for read in campaign.posts if read.key in cells]
                yield summarise(campaign, own, texts_of, [read.label for read in campaign.posts])

    with closing(Rejects(settings.data_dir)) as rejects, open_posts(path, options, rejects) as file:

        def report() -> None:
            on_progress(file.records_read, file.share_read())

        originals = _originals(file, parts.hasher(settings), weeks, deleted, report)
        with by_time(_timed(file.name, originals, rule), _Read) as posts:
            return in_order(summaries(find_campaigns(_imprinted(posts, rule), rule)))


def in_store(store: Store, rule: Rule, weeks: Weeks = (None, None)) -> list[Summary]:
    """Among the placed posts of the weeks that are not sealed. It says so where an empty list would mislead."""
    models, sealed = store.weeks(*weeks), store.sealed()
    if not models:
        log.warning("%s has no posts%s.", store.place, " in those weeks" * any(weeks))
    if gone := sorted(sealed & models.keys()):
        log.warning("Left out %s sealed weeks, up to %s: their sketches are gone.", len(gone), gone[-1])
    hours = [hour for week in models if week not in sealed for hour in hours_of(week)]
    if hours and all(post.author is None for post in clocked(traces_in(store, hours), rule)):
        log.warning("No placed post has an author and a time to the minute, and a campaign needs both.")
    return stored_campaigns(store, hours, rule)
