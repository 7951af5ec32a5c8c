"""What a name can mean in a language, before anything around it is read."""

from collections.abc import Callable

import numpy as np

from tocsin.geo.columns import Array, Columns, any_in, has, is_among, ranked, rows_where, spread
from tocsin.geo.forms import ADJECTIVE, ALIAS, CODE, FORMER, INFLECTED, PHRASE, SOUND, UNRELATED
from tocsin.geo.language import EN, FA, UR
from tocsin.geo.lexicon import COMMON, RARE_ZIPF, TOPONYM, USUAL_RENOWN
from tocsin.geo.names import Names
from tocsin.geo.places import Places, among
from tocsin.geo.support import Support

# Prominence is counted in powers of ten of population: a bonus of 1 makes a town count as ten times its size.
_AT_HOME = 1.0
_AT_HOME_IN_ENGLISH = 0.4
_LATIN_ALIAS = 0.4
_UNRELATED_ALIAS = 0.5
_SEAT = 0.4
_LEAST_POPULATION = 1000
_CITY_STATES = among("SG", "HK", "MO", "MC", "VA", "GI")
_NOTICED_ZIPF = 2.8
NEUTRAL_PROMINENCE = 5.3
"""That of a town which is as likely as not to be meant when its name stands with nothing around it."""


class Spellings(Columns):
    key: Array
    language: Array
    latin: Array
    capitals: Array
    rarest: Array
    """The frequency of its rarest word."""
    zipf: Array
    """How often its words are written together, in any sense."""
    senses: Array
    """What else the lexicon says it is."""


class Senses(Columns):
    """Places, each as the meaning of one spelling."""

    of: Array
    spelling: Spellings
    place: Places
    form: Array
    home: Array
    """In a country that speaks the language."""
    prominence: Array
    edge: Array
    """The part of its prominence that counts against namesakes, but does not make the name more likely a town."""
    seat: Array
    """In a province of the same name."""
    excess: Array
    """By how many powers of ten the name is more frequent than this place can account for."""

    def pass_for_areas(self) -> Array:
        """Whether the name alone, with no word like "province", is likely to mean this area."""
        ordinary = (self.spelling.senses & (COMMON | TOPONYM) == COMMON) | (self.excess > 0.7)
        return np.asarray(~(self.place.is_province & (ordinary | has(self.form, ADJECTIVE | CODE))))


class Namesakes(Columns):
    """For each name, a range of senses with the most prominent first."""

    first: Array
    count: Array
    best: Senses
    """Meaningless where the count is zero."""


class Meanings(Columns):
    spelling: Spellings
    towns: Namesakes
    areas: Namesakes
    is_area: Array
    """Whether the name alone is more likely the area: Texas and Mexico, but not Aleppo."""


def unfold(senses: Senses, namesakes: Namesakes) -> tuple[Array, Senses]:
    """Each sense of some names, after the position of its name."""
    which, rows = spread(namesakes.first, namesakes.count)
    return which, senses[rows]


def _places_named(spellings: Spellings, spell: Callable[[Array], list[str]], names: Names) -> list[Array]:
    of, rows, form = names.named(spellings.key)
    home = names.lexicon.spoken[spellings.language[of], names.places.country[rows]]
    listed = any_in(of, home | ~has(form, INFLECTED), len(spellings.key))
    unlisted = rows_where(~listed & (spellings.rarest < RARE_ZIPF) & (spellings.senses == 0))
    kept = spellings.capitals[of] | ~has(form, CODE)
    if not len(unlisted):
        return [of[kept], rows[kept], form[kept]]
    which, heard = names.sounding(spell(unlisted))
    new = ~is_among(unlisted[which] << 32 | heard, of << 32 | rows)
    return [
        np.concatenate((of[kept], unlisted[which[new]])),
        np.concatenate((rows[kept], heard[new])),
        np.concatenate((form[kept], np.full(new.sum(), SOUND | PHRASE))),
    ]


def _weigh(of: Array, form: Array, spelling: Spellings, place: Places, names: Names) -> Senses:
    renown = names.lexicon.renown[spelling.language, place.country]
    home = names.lexicon.spoken[spelling.language, place.country]
    # Where nobody has counted, as in Tal Afar, the number of names is the best guess.
    population = np.where(place.population, place.population, _LEAST_POPULATION * (3 + place.aliases.clip(max=30)))
    prominence = np.log10(np.maximum(population, _LEAST_POPULATION)) + 0.3 * place.capital - 0.1 * has(form, INFLECTED)
    prominence += home * np.where(spelling.language == EN, _AT_HOME_IN_ENGLISH, _AT_HOME)
    # Russian names Syria far more often than Colombia, so Пальмира is the smaller of the two.
    favour = (1.5 * (renown - USUAL_RENOWN)).clip(-0.7, 0.7) * (place.is_town & ~home)
    edge = np.maximum(0, favour - 0.3)
    unrelated = has(form, UNRELATED) & (spelling.language != FA) & (spelling.language != UR)
    # GeoNames' main name for an Arab town is a scholarly one, which no post uses.
    aliased = has(form, ALIAS) & spelling.latin & (unrelated | ~place.arab)
    prominence += favour - aliased * (_LATIN_ALIAS + _UNRELATED_ALIAS * unrelated)
    # How frequent the name would be if it meant nothing else. No town is named more often than its country.
    expected = np.minimum(prominence - edge - 2.2 + place.aliases.clip(max=90) / 180, renown + 0.2)
    expected = np.where(unrelated, _NOTICED_ZIPF, np.maximum(_NOTICED_ZIPF, expected))
    # A town that gives its name to a province, as Marib does, is better known than its size suggests.
    provinces = rows_where(place.is_province & ~has(form, ADJECTIVE))
    of_province = Support(of[provinces], place.province[provinces], expected[provinces]).get(of, place.province)
    seat = place.is_town & (of_province > 0)
    favoured = seat & (place.population > 1e4) & (place.population < 3e5)
    expected = np.where(favoured, np.maximum(expected + _SEAT, of_province), expected)
    return Senses(
        of=of,
        spelling=spelling,
        place=place,
        form=np.where(unrelated, form, form & ~UNRELATED),
        home=home,
        prominence=prominence + _SEAT * favoured,
        edge=edge,
        seat=seat,
        excess=np.maximum(0, spelling.zipf - expected),
    )


def _demote_lookalikes(senses: Senses, one: Array, other: Array) -> None:
    """Ставрополь is not the larger Tolyatti, which once bore that name, and نابلس is not Naples."""
    first, second = senses[one], senses[other]
    foreign = ~first.home & second.home & (second.place.population > 2e4)
    renamed = first.home & has(first.form, FORMER) & ~has(second.form, FORMER)
    senses.prominence[one] -= _AT_HOME * foreign + _UNRELATED_ALIAS * renamed


def _outweighs(area: Senses, town: Senses) -> Array:
    large, small, inside = area.place, town.place, area.place.area == town.place.area
    adjective = ~has(town.form, INFLECTED) & (town.prominence < 6.3) & ~inside
    # Salvador is the city in Brazil, although El Salvador also goes without its article.
    shortened = has(area.form, ALIAS) & (town.form == 0) & (town.prominence > 6.5)
    country = ~(shortened | _CITY_STATES[large.country])
    # Oklahoma is a state, but New York a city.
    its_city = (small.city_of == large.name) & has(town.form, ALIAS)
    dwarfs = large.population > 50 * np.where(small.population, small.population, 1e5)
    akin = (large.country == small.country) & ((small.population > 2e5) | inside)
    foreign = area.prominence - np.where(small.population > 3e5, 1, 0.3) > town.prominence
    province = np.where(akin, np.where(its_city, small.population < 5e6, dwarfs), foreign)
    return np.where(has(area.form, ADJECTIVE), adjective, np.where(large.is_province, province, country))


def interpret(
    spellings: Spellings, spell: Callable[[Array], list[str]], names: Names
) -> tuple[Meanings, Senses] | None:
    """`spell` writes out some of the spellings, for those that can only be matched by sound."""
    of, rows, form = _places_named(spellings, spell, names)
    if not len(of):
        return None
    senses = _weigh(of, form, spellings[of], names.places[rows], names)
    groups = 2 * of + ~senses.place.is_town
    counts = np.bincount(groups, minlength=2 * len(spellings.key))
    firsts = counts.cumsum() - counts
    order, rivalled = ranked(groups, senses.prominence), firsts[::2][(counts[::2] > 1) & ~spellings.latin]
    _demote_lookalikes(senses, order[rivalled], order[rivalled + 1])
    senses = senses[order[ranked(groups[order], senses.prominence[order])]]
    best = firsts.clip(max=len(of) - 1)
    towns, areas = (Namesakes(first=firsts[n::2], count=counts[n::2], best=senses[best[n::2]]) for n in (0, 1))
    which, area = unfold(senses, areas)
    outweighed = any_in(which, _outweighs(area, senses[best[2 * which]]), len(spellings.key))
    return Meanings(spelling=spellings, towns=towns, areas=areas, is_area=outweighed | (towns.count == 0)), senses
