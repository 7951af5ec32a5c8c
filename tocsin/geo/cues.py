"""The closed classes of words that say what kind of thing their neighbour is. The words are in `cues.toml`."""

import tomllib
from importlib.resources import files

from tocsin.geo.spelling import fold, is_abjad

_CLASSES = (
    "at", "towards", "origin", "town", "area", "area_after", "act", "site", "named_after", "title", "party", "says",
    "link", "bearing", "conjunction",
)  # fmt: skip
AT, TOWARDS, ORIGIN, TOWN, AREA_BEFORE, AREA_AFTER, ACT, SITE, NAMED_AFTER, TITLE, PARTY, SAYS, LINK, BEARING, AND = (
    1 << bit for bit in range(len(_CLASSES))
)
_TOPICS = ("occasion", "culprit", "venue")
OCCASION, CULPRIT, VENUE = (1 << bit for bit in range(len(_TOPICS)))
AREA = AREA_BEFORE | AREA_AFTER
PLACING = TOWN | AT | BEARING | SITE | ACT


def _spell_out(pattern: str) -> list[str]:
    stem, *endings = pattern.split("/")
    return [fold(stem + ending) for ending in endings or [""]]


def _load(names: tuple[str, ...]) -> dict[str, int]:
    classes = tomllib.loads(files(__package__).joinpath("cues.toml").read_text(encoding="utf-8"))
    cues: dict[str, int] = {}
    for bit, name in enumerate(names):
        for pattern in " ".join(classes[name].values()).split():
            for word in _spell_out(pattern):
                cues[word] = cues.get(word, 0) | 1 << bit
    return cues


CUES, TOPICS = _load(_CLASSES), _load(_TOPICS)
CUES |= {"ال" + word: ACT for word, cue in CUES.items() if cue & ACT and is_abjad(word)}
