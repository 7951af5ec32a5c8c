"""What else a word can be: how frequent it is in each language, and whether it is someone's name."""

from pathlib import Path

import msgspec
from msgspec import Struct

from tocsin.geo.shelf import KeyedShelf

GIVEN_NAME, SURNAME, COMMON, TOPONYM, CALENDAR = 1, 2, 4, 8, 16
_FREQUENT = 32
RARE_ZIPF = 3.3
USUAL_RENOWN = 4.25


class Usage(Struct, array_like=True, gc=False):
    zipf: dict[str, float] = {}
    """By language: log10 of the word's count in a billion words."""
    senses: int = 0

    def frequency(self, language: str) -> float:
        """Posts borrow words, and their language is only a guess, so other languages count for a little."""
        return max(self.zipf.get(language, 0), self.zipf.get("en", 0) - 0.3, max(self.zipf.values(), default=0) - 1.5)

    def traits(self) -> int:
        return self.senses | _FREQUENT * (max(self.zipf.values(), default=0) >= RARE_ZIPF)


class Languages(Struct):
    markers: dict[str, str]
    """Frequent words, as written, that give a language away."""
    countries: dict[str, frozenset[str]]
    """Where each language is spoken."""
    renown: dict[str, dict[str, float]]
    """By language and country: how often the one names the other, on the Zipf scale."""
    codes: dict[str, str]
    """Each language's code, by lower-case English name and by itself."""


_UNKNOWN = Usage()


class Lexicon:
    def __init__(self, folder: Path) -> None:
        self.words = KeyedShelf(folder / "words", Usage)
        self.traits = self.words.flags
        """A word's senses, without decoding its usage. It is 0 only if the word is also rare in every language."""
        self.languages = msgspec.json.decode((folder / "languages.json").read_bytes(), type=Languages)

    def usage(self, key: str) -> Usage:
        return self.words.get(key) or _UNKNOWN

    @staticmethod
    def write(folder: Path, words: dict[str, Usage], languages: Languages) -> None:
        KeyedShelf.write(folder / "words", {key: usage.traits() for key, usage in words.items()}, words.get)
        (folder / "languages.json").write_bytes(msgspec.json.encode(languages, order="sorted"))
