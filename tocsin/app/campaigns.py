"""Campaigns in a file, and the names of any campaign's places."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from math import inf
from pathlib import Path

from tocsin.agents.imprints import Imprinter
from tocsin.alerts.campaigns.bursts import Rule, in_bursts
from tocsin.alerts.campaigns.clocks import too_coarse_ms
from tocsin.alerts.campaigns.finder import Campaign, find_campaigns
from tocsin.alerts.campaigns.summary import Summary, in_order, summarise
from tocsin.app import parts
from tocsin.batching import batched
from tocsin.errors import InputError
from tocsin.geo.grid import Grid
from tocsin.geo.locator import Locator
from tocsin.records import Imprint, Location, Post
from tocsin.settings import Settings
from tocsin.store.traces import Trace
from tocsin.streams.files import PostFile, open_posts
from tocsin.streams.hashing import Hasher
from tocsin.streams.items import TABLE, Entry, Removal
from tocsin.streams.rejects import Rejects
from tocsin.streams.sorting import by_time
from tocsin.tables import ReadOptions
from tocsin.weeks import DAY_MS, HOUR_MS, hours_of

Weeks = tuple[str | None, str | None]
"""The first and the last, either of which may be open."""

_BATCH = 2048
_NO_IMPRINT = Imprint()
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
    since_ms = hours_of(first).start * HOUR_MS if first else 0
    until_ms = hours_of(last).stop * HOUR_MS if last else inf
    authored = [0, 0]
    for number, item in enumerate(file.items(reposts=False)):
        if isinstance(item, Entry) and item.text:
            authored[item.author is not None] += 1
            if item.author and not item.is_repost() and since_ms <= item.time_ms < until_ms:
                post = item.post(hasher)
                yield _Read(post.key, post.time_ms, post.author, 0, _NO_IMPRINT, _label(item), post)
        elif isinstance(item, Removal):
            deleted.add(item.deletion(hasher).key)
        if not number % _BATCH:
            on_progress()
    if authored[False] and not authored[True]:
        raise InputError(
            f"{file.name} names no authors, and a campaign is a group of accounts. "
            "Pass --column author=NAME to say which column holds them."
        )
    if authored[False]:
        log.warning("Left out %s posts with no author.", f"{authored[False]:,}")


def _timed(name: str, reads: Iterable[_Read], rule: Rule) -> Iterator[_Read]:
    """Refuses a file in which no time is fine enough for the rule."""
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


def _only_dated(campaign: Campaign[_Read], rule: Rule) -> bool:
    """A file with times may still have rows without."""
    return rule.window_ms < DAY_MS and not any(read.time_ms % DAY_MS for read in campaign.posts)


def _imprinted(reads: Iterable[_Read], hasher: Hasher, rule: Rule) -> Iterator[_Read]:
    imprinter = Imprinter(hasher)
    # Where too few accounts posted anything at all, no text needs reading.
    for batch in batched((read for _, read in in_bursts(reads, rule)), _BATCH):
        for read, imprint in zip(batch, imprinter([read.post for read in batch]), strict=True):
            yield _Read(read.key, read.time_ms, read.author, 0, imprint, read.label, read.post)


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
    hasher = parts.hasher(settings)

    def texts_of(posts: Sequence[_Read]) -> dict[int, str]:
        kept = (read for read in posts if deleted.isdisjoint((read.key, read.author, read.post.alias)))
        return {read.key: read.post.text for read in kept}

    def summaries(campaigns: Iterable[Campaign[_Read]]) -> Iterator[Summary]:
        for some in batched(campaigns, _LOCATED_AT_ONCE):
            cells = places.cells(read.post for campaign in some for read in campaign.posts)
            for campaign in some:
                own = [cells[read.key] for read in campaign.posts if read.key in cells]
                labels = sorted((read.time_ms, read.label) for read in campaign.posts)
                yield summarise(campaign, own, texts_of, [label for _, label in labels])

    with closing(Rejects(settings.data_dir)) as rejects, open_posts(path, options, rejects) as file:

        def report() -> None:
            on_progress(file.records_read, file.share_read())

        originals = _originals(file, hasher, weeks, deleted, report)
        with by_time(_timed(file.name, originals, rule), _Read) as posts:
            found = find_campaigns(_imprinted(posts, hasher, rule), rule)
            return in_order(summaries(one for one in found if not _only_dated(one, rule)))
