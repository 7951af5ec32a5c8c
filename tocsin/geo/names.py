"""What a name can mean in a language, before anything around it is read."""

from collections.abc import Iterable, Sequence
from math import log10

from msgspec import Struct

from tocsin.geo.gazetteer import ADJECTIVE, ALIAS, ARAB_COUNTRIES, CODE, INFLECTED, PHRASE, SOUND, UNRELATED, Gazetteer
from tocsin.geo.language import language_of
from tocsin.geo.lexicon import COMMON, RARE_ZIPF, TOPONYM, USUAL_RENOWN, Lexicon
from tocsin.geo.memo import Memo
from tocsin.geo.places import Kind, Place
from tocsin.geo.sound import begin_alike, pronounce, sounds_like
from tocsin.geo.spelling import fold_name, is_abjad, is_cyrillic

# Prominence is counted in powers of ten of population: a bonus of 1 makes a town count as ten times its size.
_AT_HOME = 1.0
_AT_HOME_IN_ENGLISH = 0.4
_LATIN_ALIAS = 0.4
_UNRELATED_ALIAS = 0.5
_SEAT = 0.4
_LEAST_POPULATION = 1000
_CITY_STATES = frozenset({"SG", "HK", "MO", "MC", "VA", "GI"})
_NOTICED_ZIPF = 2.8
NEUTRAL_PROMINENCE = 5.3
"""That of a town which is as likely as not to be meant when its name stands with nothing around it."""


class Sense(Struct, gc=False):
    place: Place
    prominence: float
    edge: float
    """The part of its prominence that counts against namesakes, but does not make the name more likely a town."""
    form: int
    home: bool
    """In a country that speaks the language."""
    expected: float
    """How frequent the name would be if it meant nothing else, on the Zipf scale."""


class Meaning(Struct, gc=False):
    key: str
    towns: list[Sense]
    areas: list[Sense]
    """Both with the most prominent first."""
    is_area: bool
    """Whether the name alone is more likely the area: Texas and Mexico, but not Aleppo."""
    language: str
    zipf: float
    """How often its words are written, in any sense."""
    senses: int
    """What else the lexicon says it is."""

    def excess(self, town: Sense) -> float:
        """By how many powers of ten the name is more frequent than this town can account for."""
        return self.zipf - town.expected if self.zipf > town.expected else 0.0

    def passes_for(self, area: Sense) -> bool:
        """Whether the name alone, with no word like "province", is likely to mean this area."""
        if area.place.kind is not Kind.PROVINCE:
            return True
        ordinary = self.senses & (COMMON | TOPONYM) == COMMON or self.excess(area) > 0.7
        return not (ordinary or area.form & (ADJECTIVE | CODE))


class Names:
    """The built-in gazetteer and a user's own, read as one."""

    def __init__(self, gazetteers: Sequence[Gazetteer], lexicon: Lexicon) -> None:
        self.gazetteers = gazetteers
        self.lexicon = lexicon
        self.roles = Memo(self.role, 40_000)
        """`role` for the runs of words that the rules try, which recur."""
        self.meanings = Memo(self._meaning, 60_000)
        """By folded words, the post's language, and whether the name is written in capitals."""

    def role(self, key: str) -> int:
        """Whether the key is a name or part of one, in the gazetteer's bits."""
        role = 0
        for gazetteer in self.gazetteers:
            role |= gazetteer.names.flags(key)
        return role

    def _sounding(self, words: tuple[str, ...]) -> Iterable[tuple[Place, int]]:
        spoken, abjad = pronounce(words), is_abjad(words[0])
        # A Russian case ending is one more vowel, or none.
        heard = {spoken, spoken[:-1], spoken[:-1] + "a"} if is_cyrillic(words[0]) and spoken[-1:] in "aiu" else {spoken}
        return {
            town: SOUND | PHRASE
            for gazetteer in self.gazetteers
            for name, town in gazetteer.sounding(spoken)
            if (abjad or town.country in ARAB_COUNTRIES)
            and any(sounds_like(variant, name, not abjad) for variant in heard)
        }.items()

    def _sense(self, place: Place, form: int, language: str, latin: bool) -> Sense:
        languages = self.lexicon.languages
        renown = languages.renown[language].get(place.country, USUAL_RENOWN)
        # Where nobody has counted, as in Tal Afar, the number of names is the best guess.
        population = place.population or _LEAST_POPULATION * (3 + min(place.aliases, 30))
        prominence = log10(max(population, _LEAST_POPULATION)) + 0.3 * place.capital
        edge = 0.0
        if home := place.country in languages.countries[language]:
            prominence += _AT_HOME_IN_ENGLISH if language == "en" else _AT_HOME
        elif place.kind is Kind.TOWN:
            # Russian names Syria far more often than Colombia, so Пальмира is the smaller of the two.
            favour = max(-0.7, min(0.7, 1.5 * (renown - USUAL_RENOWN)))
            prominence += favour
            edge = max(0, favour - 0.3)
        if language in ("fa", "ur"):
            form &= ~UNRELATED
        # GeoNames' main name for an Arab town is a scholarly one, which no post uses.
        if form & ALIAS and latin and (form & UNRELATED or place.country not in ARAB_COUNTRIES):
            prominence -= _LATIN_ALIAS + _UNRELATED_ALIAS * bool(form & UNRELATED)
        if form & INFLECTED:
            prominence -= 0.1
        # No town is named more often than its country.
        expected = min(prominence - edge - 2.2 + min(place.aliases, 90) / 180, renown + 0.2)
        expected = _NOTICED_ZIPF if form & UNRELATED else max(_NOTICED_ZIPF, expected)
        return Sense(place, prominence, edge, form, home, expected)

    def _meaning(self, query: tuple[tuple[str, ...], str, bool]) -> Meaning | None:
        words, guessed, capitals = query
        key = "".join(words)
        language = language_of(key, guessed)
        usages = [self.lexicon.usage(word) for word in words]
        rarest = min(usage.frequency(language) for usage in usages)
        zipf = rarest - 1.5 * (len(words) - 1)
        senses = usages[0].senses if len(words) == 1 else 0
        places = [pair for gazetteer in self.gazetteers for pair in gazetteer.named(key)]
        home = self.lexicon.languages.countries[language]
        unlisted = all(form & INFLECTED and place.country not in home for place, form in places)
        if unlisted and rarest < RARE_ZIPF and not senses:
            places += [pair for pair in self._sounding(words) if all(pair[0] != place for place, _ in places)]
        towns: list[Sense] = []
        areas: list[Sense] = []
        for place, form in places:
            if capitals or not form & CODE:
                (towns if place.kind is Kind.TOWN else areas).append(self._sense(place, form, language, key.isascii()))
        if not towns and not areas:
            return None
        _favour_seats(towns, areas)
        if len(towns) > 1 and not key.isascii():
            _demote_lookalike(words, *sorted(towns, key=_by_prominence)[:2])
        for found in (towns, areas):
            found.sort(key=_by_prominence)
        is_area = not towns or any(_outweighs(area, towns[0]) for area in areas)
        return Meaning(key, towns, areas, is_area, language, zipf, senses)


def _favour_seats(towns: list[Sense], areas: list[Sense]) -> None:
    """A town that gives its name to a province, as Marib does, is better known than its size suggests."""
    provinces = {area.place.province: area for area in areas if area.place.province and not area.form & ADJECTIVE}
    for town in towns:
        if (province := provinces.get(town.place.province)) and 1e4 < town.place.population < 3e5:
            town.prominence += _SEAT
            town.expected = max(town.expected + _SEAT, province.expected)


def _demote_lookalike(words: tuple[str, ...], first: Sense, second: Sense) -> None:
    """Ставрополь is not the larger Tolyatti, which once bore that name, and نابلس is not Naples."""

    def current(town: Sense) -> bool:
        return begin_alike(words, fold_name(town.place.name)[-len(words) :])

    if not first.home and second.home and second.place.population > 2e4:
        first.prominence -= _AT_HOME
    elif first.home and is_cyrillic(words[0]) and not current(first) and current(second):
        first.prominence -= _UNRELATED_ALIAS


def _by_prominence(sense: Sense) -> float:
    return -sense.prominence


def _outweighs(area: Sense, town: Sense) -> bool:
    if area.form & ADJECTIVE:
        return town.form & INFLECTED == 0 and town.prominence < 6.3 and area.place.area != town.place.area
    if area.place.kind is not Kind.PROVINCE:
        # Salvador is the city in Brazil, although El Salvador also goes without its article.
        shortened = area.form & ALIAS and not town.form and town.prominence > 6.5
        return not (shortened or area.place.country in _CITY_STATES)
    if area.place.country == town.place.country and (town.place.population > 2e5 or area.place.area == town.place.area):
        if town.place.name == f"{area.place.name} City" and town.form & ALIAS:
            return town.place.population < 5e6  # Oklahoma is a state, but New York a city.
        return area.place.population > 50 * (town.place.population or 1e5)
    return area.prominence - (1 if town.place.population > 3e5 else 0.3) > town.prominence
