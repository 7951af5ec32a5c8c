"""What a name can mean in a language, before anything around it is read."""

from collections.abc import Callable

import numpy as np

from tocsin.geo.columns import Array, Columns, any_in, has, is_among, pairs, ranked, rows_where, spread
from tocsin.geo.forms import ADJECTIVE, ALIAS, CODE, INFLECTED, PHRASE, SOUND
from tocsin.geo.lexicon import RARE_ZIPF
from tocsin.geo.names import Names
from tocsin.geo.places import among
from tocsin.geo.senses import Senses, Spellings, demote_lookalikes, weigh

_CITY_STATES = among("SG", "HK", "MO", "MC", "VA", "GI")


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
    """For each place that a spelling names, or else sounds like: which spelling, the place's row, and the form."""
    of, rows, form = names.named(spellings.key)
    home = names.lexicon.spoken[spellings.language[of], names.places.country[rows]]
    listed = any_in(of, home | ~has(form, INFLECTED), len(spellings.key))
    unlisted = rows_where(~listed & (spellings.rarest < RARE_ZIPF) & (spellings.senses == 0))
    kept = spellings.capitals[of] | ~has(form, CODE)
    if not len(unlisted):
        return [of[kept], rows[kept], form[kept]]
    which, heard = names.sounding(spell(unlisted))
    new = ~is_among(pairs(unlisted[which], heard), pairs(of, rows))
    return [
        np.concatenate((of[kept], unlisted[which[new]])),
        np.concatenate((rows[kept], heard[new])),
        np.concatenate((form[kept], np.full(new.sum(), SOUND | PHRASE))),
    ]


def _outweighs(area: Senses, town: Senses) -> Array:
    """Whether a name that has both senses is more likely to mean the area."""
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
    senses = weigh(of, form, spellings[of], names.places[rows], names)
    # Each spelling has two groups of senses: its towns, then its areas.
    groups = 2 * of + ~senses.place.is_town
    counts = np.bincount(groups, minlength=2 * len(spellings.key))
    firsts = counts.cumsum() - counts
    order, rivalled = ranked(groups, senses.prominence), firsts[::2][(counts[::2] > 1) & ~spellings.latin]
    if len(rivalled):
        demote_lookalikes(senses, order[rivalled], order[rivalled + 1])
        order = order[ranked(groups[order], senses.prominence[order])]
    senses = senses[order]
    best = np.minimum(firsts, len(of) - 1)
    towns, areas = (Namesakes(first=firsts[n::2], count=counts[n::2], best=senses[best[n::2]]) for n in (0, 1))
    is_area = towns.count == 0
    if len(both := rows_where(towns.count * areas.count)):
        which, area = unfold(senses, areas[both])
        is_area[both] = any_in(which, _outweighs(area, towns.best[both[which]]), len(both))
    return Meanings(spelling=spellings, towns=towns, areas=areas, is_area=is_area), senses
