"""Generates the exercise's posts from scenario.toml and a seed."""

import random
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from importlib.resources import files
from operator import itemgetter
from zlib import crc32

import msgspec
from msgspec import Struct

# Written as a mention, which the model never sees: as a word it would read like a military drill.
MARK = "@EXERCISE"
_ACCOUNTS_PER_TOWN = 400

Row = dict[str, str]
"""Of a plain table."""


class _Episode(Struct, kw_only=True):
    week: int
    hour: int | None = None
    """Of the week. If there is none, the seed chooses."""
    hours: int = 12
    kind: str
    posts: int
    accounts: int = _ACCOUNTS_PER_TOWN
    copied: bool = False


class _Town(Struct):
    names: dict[str, str]
    episodes: tuple[_Episode, ...] = ()


class _Bystanders(Struct):
    lang: str
    names: list[str]
    unrest: int = 0


class _Story(Struct):
    opens: int
    ends: int
    outage: tuple[int, int]
    towns: list[_Town]


class _Scenario(Struct):
    start: date
    weeks: int
    silent_week: int
    feeds: tuple[str, str]
    towns: list[_Town]
    bystanders: list[_Bystanders]
    story: _Story
    phrases: dict[str, dict[str, list[str]]]


class Script(Struct):
    """All that the exercise's feeds will bring."""

    posts: list[Row]
    """In order of time. Each names its `feed`."""
    feeds: tuple[str, ...]
    opens: datetime
    """What comes before is history."""
    ends: datetime
    outage: tuple[str, datetime, datetime]

    def is_down(self, feed: str, when: datetime) -> bool:
        return feed == self.outage[0] and self.outage[1] <= when < self.outage[2]


class _Writer:
    def __init__(self, seed: int) -> None:
        self.scenario = msgspec.toml.decode(files(__package__).joinpath("scenario.toml").read_bytes(), type=_Scenario)
        self.rng = random.Random(seed)

    def when(self, week: int, hour: int) -> datetime:
        return datetime.combine(self.scenario.start, time(), UTC) + timedelta(weeks=week - 1, hours=hour)

    def watched(self, last: int) -> list[int]:
        return [week for week in range(1, last + 1) if week != self.scenario.silent_week]

    def _text(self, town: _Town, episode: _Episode, most: int) -> tuple[str, str]:
        lang = self.rng.choice(list(town.names))
        phrases = self.scenario.phrases[lang]
        text = self.rng.choice(phrases[episode.kind]).format(town=town.names[lang], n=self.rng.randint(3, most))
        # Without details of their own, the posts of an episode would be near-duplicates, and so a few voices.
        pool = {"ground": "details", "air": "details", "threat": "boasts"}.get(episode.kind)
        details = self.rng.sample(phrases[pool], 3) if pool in phrases and not episode.copied else []
        return lang, ", ".join([text, *details])

    def posts(self, town: _Town, episode: _Episode, most: int = 30) -> Iterator[Row]:
        """`most` bounds the numbers in their texts."""
        hour = self.rng.randint(0, 168 - episode.hours) if episode.hour is None else episode.hour
        onset, original = self.when(episode.week, hour), self._text(town, episode, most)
        for _ in range(episode.posts):
            lang, text = original if episode.copied else self._text(town, episode, most)
            yield {
                "time": (onset + timedelta(seconds=self.rng.randrange(episode.hours * 3600))).isoformat(),
                "author": f"exercise-{min(town.names.values())}-{self.rng.randrange(episode.accounts)}",
                "lang": lang,
                "text": f"{MARK} {text}",
            }

    def everyday(self, town: _Town, week: int) -> Iterator[Row]:
        for kind in ("calm", "nowhere"):
            yield from self.posts(town, _Episode(week=week, hours=168, kind=kind, posts=self.rng.randint(15, 30)))

    def past(self) -> Iterator[Row]:
        for town in self.scenario.towns:
            for week in self.watched(self.scenario.weeks):
                yield from self.everyday(town, week)
            for episode in town.episodes:
                yield from self.posts(town, episode)

    def background(self, week: int) -> Iterator[Row]:
        """Towns to fill the map, and enough talk of nowhere for a feed's silence to be noticed within hours."""
        for group in self.scenario.bystanders:
            for town in (_Town({group.lang: name}) for name in group.names):
                for kind, posts in (("calm", self.rng.randint(6, 14)), ("ground", self.rng.randint(0, group.unrest))):
                    # Few numbers make few distinct texts, which the model need read only once.
                    yield from self.posts(town, _Episode(week=week, hours=168, kind=kind, posts=posts), most=4)
        anywhere = _Town(dict.fromkeys(self.scenario.phrases, "anywhere"))
        for hour in range(168):
            yield from self.posts(anywhere, _Episode(week=week, hour=hour, hours=1, kind="nowhere", posts=16))


def generate(seed: int) -> list[Row]:
    """The past of the main towns alone, in order of time: a small sample that has every kind of post."""
    return sorted(_Writer(seed).past(), key=itemgetter("time"))


def script(seed: int) -> Script:
    writer = _Writer(seed)
    scenario, story, week = writer.scenario, writer.scenario.story, writer.scenario.weeks + 1
    rows = [
        *writer.past(),
        *(row for watched in writer.watched(week) for row in writer.background(watched)),
        *(row for town in scenario.towns for row in writer.everyday(town, week)),
        *(row for town in story.towns for episode in town.episodes for row in writer.posts(town, episode)),
    ]
    outage = scenario.feeds[1], writer.when(week, story.outage[0]), writer.when(week, story.outage[1])
    whole = Script([], scenario.feeds, writer.when(week, story.opens), writer.when(week, story.ends), outage)
    for number, row in enumerate(sorted(rows, key=itemgetter("time"))):
        feed, posted = scenario.feeds[crc32(row["author"].encode()) % 2], datetime.fromisoformat(row["time"])
        if posted < whole.ends and not whole.is_down(feed, posted):
            whole.posts.append({"id": str(number), "feed": feed, **row})
    return whole
