"""How prominent each place is as the meaning of a name, in the language that the name is written in."""

import numpy as np

from tocsin.geo.columns import Array, Columns, has, rows_where
from tocsin.geo.forms import ADJECTIVE, ALIAS, CODE, FORMER, INFLECTED, UNRELATED
from tocsin.geo.language import EN, FA, UR
from tocsin.geo.lexicon import COMMON, TOPONYM, USUAL_RENOWN
from tocsin.geo.names import Names
from tocsin.geo.places import Places
from tocsin.geo.support import Support

# Prominence is counted in powers of ten of population: a bonus of 1 makes a town count as ten times its size.
_AT_HOME = 1.0
_AT_HOME_IN_ENGLISH = 0.4
_LATIN_ALIAS = 0.4
_UNRELATED_ALIAS = 0.5
_SEAT = 0.4
_LEAST_POPULATION = 1000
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


def weigh(of: Array, form: Array, spelling: Spellings, place: Places, names: Names) -> Senses:
    renown = names.lexicon.renown[spelling.language, place.country]
    home = names.lexicon.spoken[spelling.language, place.country]
    # Where nobody has counted, as in Tal Afar, the number of names is the best guess.
    population = np.where(place.population, place.population, _LEAST_POPULATION * (3 + np.minimum(place.aliases, 30)))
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
    expected = np.minimum(prominence - edge - 2.2 + np.minimum(place.aliases, 90) / 180, renown + 0.2)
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


def demote_lookalikes(senses: Senses, one: Array, other: Array) -> None:
    """Ставрополь is not the larger Tolyatti, which once bore that name, and نابلس is not Naples."""
    first, second = senses[one], senses[other]
    foreign = ~first.home & second.home & (second.place.population > 2e4)
    renamed = first.home & has(first.form, FORMER) & ~has(second.form, FORMER)
    senses.prominence[one] -= _AT_HOME * foreign + _UNRELATED_ALIAS * renamed
