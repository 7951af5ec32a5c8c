"""What else a word can be: how frequent it is in each language, and whether it is someone's name."""

from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct

from tocsin.geo.columns import Array
from tocsin.geo.guesser import Guesser
from tocsin.geo.keys import KeyTable, keys_of
from tocsin.geo.language import LANGUAGES
from tocsin.geo.places import COUNTRY_NUMBERS, country_number
from tocsin.geo.shelf import load_arrays, save_arrays

GIVEN_NAME, SURNAME, COMMON, TOPONYM, CALENDAR = 1, 2, 4, 8, 16
RARE_ZIPF = 3.3
USUAL_RENOWN = 4.25


class Usage(Struct, gc=False):
    zipf: dict[str, float] = {}
    """By language: log10 of the word's count in a billion words."""
    senses: int = 0


class Languages(Struct):
    markers: dict[str, str]
    """Frequent words that give a language away."""
    countries: dict[str, frozenset[str]]
    """Where each language is spoken."""
    renown: dict[str, dict[str, float]]
    """By language and country: how often the one names the other, on the Zipf scale."""
    codes: dict[str, str]
    """Each language's code, by lower-case English name and by itself."""


def _hundredths(zipfs: list[float]) -> Array:
    return np.array([round(100 * zipf) for zipf in zipfs], np.int16)


class Lexicon:
    def __init__(self, folder: Path) -> None:
        self._words = KeyTable(load_arrays(folder / "words"))
        self._uses = KeyTable(load_arrays(folder / "uses"))
        """By a word's key plus a language."""
        languages = msgspec.json.decode((folder / "languages.json").read_bytes(), type=Languages)
        self.guess_languages = Guesser(languages.markers, languages.codes).guess
        self.spoken = np.zeros((len(LANGUAGES), COUNTRY_NUMBERS), bool)
        self.renown = np.full(self.spoken.shape, USUAL_RENOWN)
        """Both by language and country."""
        for row, language in enumerate(LANGUAGES):
            self.spoken[row, list(map(country_number, languages.countries[language]))] = True
            for country, zipf in languages.renown[language].items():
                self.renown[row, country_number(country)] = zipf

    def senses(self, keys: Array) -> Array:
        return self._words.get("senses", keys)

    def peak(self, keys: Array) -> Array:
        """Each word's frequency in the language that uses it most."""
        return self._words.get("peak", keys) / 100

    def frequency(self, keys: Array, languages: Array) -> Array:
        """Posts borrow words, and their language is only a guess, so other languages count for a little."""
        own = self._uses.get("zipf", keys + languages.astype(np.uint64))
        return np.asarray(np.maximum(own, self._words.get("borrowed", keys)) / 100)

    @staticmethod
    def write(folder: Path, words: dict[str, Usage], languages: Languages) -> None:
        keys, usages = keys_of(list(words)), words.values()
        peak = _hundredths([max(usage.zipf.values(), default=0) for usage in usages])
        english = _hundredths([usage.zipf.get("en", 0) for usage in usages])
        table = KeyTable.of(
            keys,
            senses=np.array([usage.senses for usage in usages], np.uint8),
            peak=peak,
            borrowed=np.maximum(english - 30, peak - 150),
        )
        save_arrays(folder / "words", table.columns)
        used_in = np.array([LANGUAGES.index(language) for usage in usages for language in usage.zipf], np.uint64)
        zipfs = _hundredths([zipf for usage in usages for zipf in usage.zipf.values()])
        uses = KeyTable.of(keys.repeat([len(usage.zipf) for usage in usages]) + used_in, zipf=zipfs)
        save_arrays(folder / "uses", uses.columns)
        (folder / "languages.json").write_bytes(msgspec.json.encode(languages, order="sorted"))
