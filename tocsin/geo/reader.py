"""The one town that each post of a batch is about, or that each profile names."""

from collections.abc import Iterator, Sequence

import numpy as np

from tocsin.geo.areas import Areas, sort_mentions
from tocsin.geo.choice import Readings, read_towns
from tocsin.geo.columns import any_in, portions, rows_where
from tocsin.geo.mentions import find_mentions
from tocsin.geo.names import Names
from tocsin.geo.places import Place
from tocsin.geo.profile import capitalise_state, choose_homes, reweigh
from tocsin.geo.scene import choose_scenes
from tocsin.geo.support import Hints, Support, hinted
from tocsin.geo.words import Page
from tocsin.records import Basis, Location, Unplaced

UNKNOWN, TOO_COARSE = Unplaced.UNKNOWN, Unplaced.TOO_COARSE
_NO_TOWN, _ONLY_AN_AREA = -1, -2
# Enough to spread the fixed cost of an array operation, and few enough to bound memory.
_CHARS_AT_ONCE = 500_000
_WORKING_BYTES = 24_000_000


def reserve_working_memory() -> None:
    """Keep glibc from handing each part's arrays back to the system, only to fault them in again for the next.

    It keeps twice the largest block that it has seen freed. The first block here sets that, and the second stays.
    """
    np.empty(_WORKING_BYTES + 2**20, np.uint8)
    np.ones(_WORKING_BYTES, np.uint8)


class Verdicts:
    """What was read in a batch of posts, or if not `prose`, of strings that are meant to be places."""

    def __init__(
        self,
        names: Names,
        texts: Sequence[str],
        stated: Sequence[str | None],
        hints: dict[int, Hints],
        interest: Support,
        *,
        prose: bool,
    ) -> None:
        self.names = names
        self.towns = np.full(len(texts), _NO_TOWN)
        """The row of each text's town. It is negative where there is none."""
        self.areas: Areas | None = None
        self.readings: Readings | None = None
        page = Page(texts if prose else list(map(capitalise_state, texts)), stated, names)
        if not (found := find_mentions(page, names, prose)):
            return
        sorting = sort_mentions(page.words, *found)
        self.areas = sorting.areas[rows_where(sorting.areas.named)]
        if not len(sorting.towns.row):
            return
        readings = read_towns(page, sorting, names.lexicon, hinted(hints), interest)
        self.readings = readings = readings if prose else reweigh(readings, self.areas)
        chosen = choose_scenes(readings, self.areas) if prose else choose_homes(readings)
        self.towns[readings.setting.mention.text[chosen]] = readings.setting.place.row[chosen]

    def outcomes(self, basis: Basis) -> list[Location | Unplaced]:
        coarse = any_in(self.areas.text, self.areas.named, len(self.towns)) if self.areas else False
        rows = np.where(coarse & (self.towns == _NO_TOWN), _ONLY_AN_AREA, self.towns).tolist()
        outcomes: dict[int, Location | Unplaced] = {_NO_TOWN: UNKNOWN, _ONLY_AN_AREA: TOO_COARSE}
        for row in set(rows) - outcomes.keys():
            town = self.names.place(row)
            outcomes[row] = Location(town.lat, town.lon, basis, town.name, town.country or None)
        return [outcomes[row] for row in rows]

    def areas_named(self) -> list[list[Place]]:
        named: list[list[Place]] = [[] for _ in self.towns]
        if self.areas:
            for text, row in zip(self.areas.text.tolist(), self.areas.place.row.tolist(), strict=True):
                named[text].append(self.names.place(row))
        return named

    def plausible(self) -> list[bool]:
        """Whether each text has a name that is probably a town, even if none was chosen."""
        if not self.readings:
            return [False] * len(self.towns)
        return list(any_in(self.readings.setting.mention.text, self.readings.scores() > 0, len(self.towns)).tolist())


def read(
    names: Names,
    texts: Sequence[str],
    stated: Sequence[str | None],
    hints: dict[int, Hints],
    interest: Support,
    *,
    prose: bool,
) -> Iterator[Verdicts]:
    """Any number of texts, a part at a time. The hints are by the position of their text."""
    if texts:
        sizes = np.fromiter(map(len, texts), int) + 10  # An empty text costs something too.
        for start, stop in portions(sizes, _CHARS_AT_ONCE):
            its = {row - start: hint for row, hint in hints.items() if start <= row < stop}
            yield Verdicts(names, texts[start:stop], stated[start:stop], its, interest, prose=prose)
