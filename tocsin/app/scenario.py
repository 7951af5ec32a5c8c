"""Generates the exercise's posts from scenario.toml and a seed."""

import random
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from importlib.resources import files

import msgspec
from msgspec import Struct

# Written as a mention, which the model never sees: as a word it would read like a military drill.
MARK = "@EXERCISE"
_ACCOUNTS_PER_TOWN = 400


class _Episode(Struct):
    week: int
    kind: str
    posts: int
    accounts: int = _ACCOUNTS_PER_TOWN
    copied: bool = False


class _Town(Struct):
    names: dict[str, str]
    episodes: tuple[_Episode, ...] = ()


class _Scenario(Struct):
    start: date
    weeks: int
    silent_week: int
    towns: list[_Town]
    phrases: dict[str, dict[str, list[str]]]


def generate(seed: int) -> list[dict[str, str]]:
    """Rows of a plain table, in order of time."""
    scenario = msgspec.toml.decode(files(__package__).joinpath("scenario.toml").read_bytes(), type=_Scenario)
    rng = random.Random(seed)
    start = datetime.combine(scenario.start, time(), UTC)

    def write(town: _Town, episode: _Episode) -> tuple[str, str]:
        lang = rng.choice(list(town.names))
        phrases = scenario.phrases[lang]
        text = rng.choice(phrases[episode.kind]).format(town=town.names[lang], n=rng.randint(3, 30))
        # Without details of their own, the posts of an episode would be near-duplicates, and so a few voices.
        details = rng.sample(phrases["details"], 3) if episode.kind in ("ground", "air") and not episode.copied else []
        return lang, ", ".join([text, *details])

    def posts(number: int, town: _Town, episode: _Episode, hours: int) -> Iterator[dict[str, str]]:
        onset = start + timedelta(weeks=episode.week - 1, hours=rng.randint(0, 168 - hours))
        original = write(town, episode)
        for _ in range(episode.posts):
            lang, text = original if episode.copied else write(town, episode)
            yield {
                "time": (onset + timedelta(seconds=rng.randrange(hours * 3600))).isoformat(),
                "author": f"exercise-{number}-{rng.randrange(episode.accounts)}",
                "lang": lang,
                "text": f"{MARK} {text}",
            }

    rows: list[dict[str, str]] = []
    for number, town in enumerate(scenario.towns):
        for week in range(1, scenario.weeks + 1):
            if week != scenario.silent_week:
                for kind in ("calm", "nowhere"):
                    rows += posts(number, town, _Episode(week, kind, rng.randint(15, 30)), hours=168)
        for episode in town.episodes:
            rows += posts(number, town, episode, hours=12)
    return sorted(rows, key=lambda row: row["time"])
