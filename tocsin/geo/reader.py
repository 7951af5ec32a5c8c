"""The one town that a post is about, or that a profile names."""

from msgspec import Struct

from tocsin.geo import cues
from tocsin.geo.areas import sort_mentions
from tocsin.geo.choice import Hints, Reading, far_apart, read_towns
from tocsin.geo.language import guess_language
from tocsin.geo.memo import Memo
from tocsin.geo.mentions import find_mentions
from tocsin.geo.names import Names
from tocsin.geo.places import Place
from tocsin.geo.profile import capitalise_state, reweigh
from tocsin.geo.sketch import AREA, TOWN, Sketcher, trim
from tocsin.geo.words import Splitter
from tocsin.records import Basis, Location, Unplaced

UNKNOWN, TOO_COARSE = Unplaced.UNKNOWN, Unplaced.TOO_COARSE
_MOST_TOWNS = 20
# Among several towns, the cue says which is the scene.
_SCENE = (
    (cues.ACT, 2.0),
    (cues.AT | cues.TOWN, 2.0),
    (cues.SITE | cues.BEARING | cues.TOWARDS, 1.0),
    (cues.ORIGIN, -1.0),
)


class Verdict(Struct, gc=False):
    town: Place | None
    areas: list[Place]
    """The countries and provinces that are named."""
    readings: list[Reading]

    def sure(self) -> list[Reading]:
        return [reading for reading in self.readings if not reading.tied and reading.score > 0][:_MOST_TOWNS]

    def outcome(self, basis: Basis) -> Location | Unplaced:
        if town := self.town:
            return Location(town.lat, town.lon, basis, town.name, town.country or None)
        return TOO_COARSE if self.areas else UNKNOWN


def _scene(sure: list[Reading]) -> Reading:
    def preference(reading: Reading) -> float:
        cue, town = reading.setting.cue, reading.town
        # "Douma, near Damascus": the larger town is only there to say where the smaller one is.
        landmark = any(
            other.town.country == town.country
            and other.town.population < town.population / 3
            and 0 <= reading.setting.mention.start - other.setting.mention.stop <= 3
            for other in sure
        )
        return min(reading.score, 2) + sum(weight for kind, weight in _SCENE if cue & kind) - 3 * landmark

    return max(sure, key=preference)


class Reader:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._splitter = Splitter(names)
        self._sketch = Sketcher(names, self._splitter).sketch
        self._languages = names.lexicon.languages
        self._outcomes: Memo[tuple[str, str, Hints], Location | Unplaced] = Memo(
            lambda query: self._post(*query).outcome(Basis.TEXT), 60_000
        )
        self.profiles: Memo[tuple[str, str | None, Hints], Verdict] = Memo(lambda query: self._profile(*query), 5_000)
        """The verdict on a place's name, by the name, the stated language and the hints."""

    def locate(self, text: str, stated: str | None, hints: Hints) -> Location | Unplaced:
        """What `post` decides, by way of the decisions already made on the same sketch."""
        sketch = self._sketch(text)
        if TOWN not in sketch:
            return TOO_COARSE if AREA in sketch else UNKNOWN
        return self._outcomes[trim(sketch), guess_language(text, stated, self._languages), hints]

    def post(self, text: str, stated: str | None, hints: Hints) -> Verdict:
        return self._post(trim(self._sketch(text)), guess_language(text, stated, self._languages), hints)

    def _read(self, text: str, language: str, hints: Hints) -> Verdict:
        words = self._splitter.split(text)
        sorting = sort_mentions(words, find_mentions(words, self._names, language))
        readings = read_towns(words, sorting, self._names.lexicon, hints) if sorting.towns else []
        return Verdict(None, sorting.named, readings)

    def _post(self, text: str, language: str, hints: Hints) -> Verdict:
        verdict = self._read(text, language, hints)
        if sure := verdict.sure():
            verdict.town = (sure[0] if len(sure) == 1 else _scene(sure)).town
        return verdict

    def _profile(self, text: str, stated: str | None, hints: Hints) -> Verdict:
        verdict = self._read(capitalise_state(text), guess_language(text, stated, self._languages), hints)
        reweigh(verdict.readings, verdict.areas)
        sure = verdict.sure()
        # Someone who lists several towns could be in any of them. A far smaller one is more likely a district's name.
        rivals = [other.town for other in sure[1:] if other.town.population * 10 > sure[0].town.population]
        if sure and not any(far_apart(sure[0].town, rival) for rival in rivals):
            verdict.town = sure[0].town
        return verdict
