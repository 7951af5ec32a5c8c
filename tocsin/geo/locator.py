"""Placing a post by its text and its other clues."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from pathlib import Path
from typing import Self

from tocsin.errors import InputError
from tocsin.geo.atlas import Atlas
from tocsin.geo.clues import ClueReader, Said, having, name_in, with_clues
from tocsin.geo.explanation import Explanation, describe
from tocsin.geo.gazetteer import Gazetteer
from tocsin.geo.index import world_index
from tocsin.geo.lexicon import Lexicon
from tocsin.geo.local import LocalGazetteers
from tocsin.geo.names import NEAREST_KM, Names
from tocsin.geo.nominatim import Nominatim
from tocsin.geo.places import Place
from tocsin.geo.reader import TOO_COARSE, UNKNOWN, Verdicts, read, reserve_working_memory
from tocsin.geo.spelling import flag
from tocsin.geo.support import NO_SUPPORT, Hints, hinted
from tocsin.records import Basis, Clues, Location, Unplaced

DEFAULT_ORDER = (Basis.TEXT, Basis.GPS, Basis.TAG, Basis.PROFILE, Basis.HOME)
# An area of interest or a tag's country counts for more than a country that a text happens to name.
_DELIBERATE = 1.3


class Locator:
    """A result depends on the post alone, never on the posts before it or beside it."""

    def __init__(
        self, names: Names, order: Sequence[Basis], interest: Sequence[str] = (), nominatim: Nominatim | None = None
    ) -> None:
        self._names = names
        self._order = tuple(order)
        self._nominatim = nominatim
        self._interest = hinted(
            {0: tuple((area.country, area.province, _DELIBERATE) for area in map(self._area, interest))}
        )
        self._clues = ClueReader(names, self._interest)

    @classmethod
    def open(
        cls,
        data_dir: Path,
        cache_dir: Path,
        order: Sequence[Basis] = DEFAULT_ORDER,
        *,
        interest: Sequence[str] = (),
        nominatim_url: str | None = None,
    ) -> Self:
        """Load the index, compiling it on first use.

        A basis left out of `order` is ignored altogether. `interest` names the countries (or their ISO codes) and
        provinces whose towns win over namesakes elsewhere.
        """
        world = world_index(cache_dir)
        names = Names([Gazetteer(world), *LocalGazetteers(data_dir).open(cache_dir)], Lexicon(world))
        reserve_working_memory()
        return cls(names, order, interest, Nominatim(nominatim_url, cache_dir) if nominatim_url else None)

    def locate(self, text: str, clues: Clues) -> Location | Unplaced:
        """Most of what this costs is the same for a batch, so give `locate_many` all the posts that are at hand."""
        return self.locate_many([text], [clues])[0]

    def locate_many(self, texts: Sequence[str], clues: Sequence[Clues]) -> list[Location | Unplaced]:
        outcomes: list[Location | Unplaced] = [UNKNOWN] * len(texts)
        clued = with_clues(clues)
        for basis in self._order:
            rows = range(len(texts)) if basis is Basis.TEXT else having(basis, clues, clued)
            if not (rows := [row for row in rows if type(outcomes[row]) is Unplaced]):
                continue
            hints = self._hints(basis, clues, sorted(set(clued).intersection(rows)) if clued else [])
            if basis is Basis.TEXT:
                found = self._by_text(texts, clues, rows, hints)
            else:
                found = self._by_clue(basis, clues, rows, hints)
            for row, outcome in zip(rows, found, strict=True):
                if outcome is not UNKNOWN:
                    outcomes[row] = outcome
        return outcomes

    def explain(self, text: str, clues: Clues) -> Explanation:
        """The names that were read, their namesakes, and the evidence that decided among them."""
        steps = []
        for basis in self._order:
            verdicts, prose, hints = None, basis is Basis.TEXT, self._hints(basis, [clues], [0])
            found: Location | Unplaced = UNKNOWN
            if written := text if prose else name_in(basis, clues):
                (verdicts,) = read(self._names, [written], [clues.lang], hints, self._interest, prose=prose)
                (found,) = verdicts.outcomes(basis)
            if not prose and having(basis, [clues], [0]):
                (found,) = self._by_clue(basis, [clues], [0], hints)
            steps.append(describe(basis, found, verdicts))
            if isinstance(found, Location):
                return Explanation(found, steps)
        return Explanation(TOO_COARSE if any(step.result is TOO_COARSE for step in steps) else UNKNOWN, steps)

    def atlas(self) -> Atlas:
        return Atlas(self._names)

    def nearest(self, lat: float, lon: float, within_km: float = NEAREST_KM) -> Place | None:
        """The town that covers a point, a city rather than one of its districts; or else the nearest within reach."""
        return self._names.nearest(lat, lon, within_km)

    def _by_text(
        self, texts: Sequence[str], clues: Sequence[Clues], rows: list[int], hints: dict[int, Hints]
    ) -> Iterable[Location | Unplaced]:
        by_position = {at: hints[row] for at, row in enumerate(rows) if row in hints} if hints else {}
        posts, stated = [texts[row] for row in rows], [clues[row].lang for row in rows]
        parts = read(self._names, posts, stated, by_position, self._interest, prose=True)
        # Unlike a loop, `map` lets go of one part's arrays before the next is read.
        return chain.from_iterable(map(Verdicts.outcomes, parts, repeat(Basis.TEXT)))

    def _by_clue(
        self, basis: Basis, clues: Sequence[Clues], rows: list[int], hints: dict[int, Hints]
    ) -> Iterable[Location | Unplaced]:
        said = self._clues.read(basis, clues, rows, hints)
        return [self._asked(basis, clues[row], said[row]) for row in rows]

    def _asked(self, basis: Basis, clues: Clues, said: Said) -> Location | Unplaced:
        """Nominatim has the last word on a profile in which no town is found."""
        if self._nominatim and basis is Basis.PROFILE and clues.profile and not said.plausible:
            answer = self._nominatim.locate(clues.profile)
            return said.outcome if answer is UNKNOWN else answer
        return said.outcome

    def _hints(self, reading: Basis, clues: Sequence[Clues], rows: list[int]) -> dict[int, Hints]:
        """Where the other clues suggest that a name is."""
        hints: dict[int, Hints] = {}
        for basis in self._order if rows and reading is not Basis.GPS else ():
            if basis is Basis.TEXT or (basis is Basis.PROFILE and reading is not Basis.TEXT):
                continue
            given = having(basis, clues, rows)
            if given and basis is not reading:
                for row, said in self._clues.read(basis, clues, given, {}).items():
                    hints[row] = (*hints.get(row, ()), *((place.country, place.province, 1) for place in said.places))
            for row in given if basis is Basis.TAG else ():
                if (tag := clues[row].tag) and tag.country:
                    hints[row] = (*hints.get(row, ()), (tag.country, "", _DELIBERATE))
        return hints

    def _area(self, name: str) -> Place:
        written = flag(name.upper()) if re.fullmatch("[A-Za-z]{2}", name) else name
        (verdicts,) = read(self._names, [f"{written} province"], [None], {}, NO_SUPPORT, prose=False)
        if areas := verdicts.areas_named()[0]:
            return areas[0]
        raise InputError(f"{name!r} is not a known country or province. Give its English name, or a code such as SY.")
