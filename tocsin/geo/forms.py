"""The forms under which a place is indexed: its aliases, their case forms, and how they are pronounced."""

import re
from collections.abc import Iterator

from tocsin.geo.declension import decline
from tocsin.geo.places import ARAB_COUNTRIES, Entry, Kind
from tocsin.geo.sound import ARTICLES, begin_alike, consonants, pronounce
from tocsin.geo.soundalikes import FEWEST_CONSONANTS
from tocsin.geo.spelling import fold_name, is_abjad, is_cyrillic

# How a key relates to a place's name.
ALIAS, UNRELATED, INFLECTED, CODE, ADJECTIVE, PHRASE, SOUND = (1 << bit for bit in range(7))
FORMER = 128
"""A Cyrillic name that does not begin as the place's present one does."""

_CYRILLIC_COUNTRIES = frozenset("AM AZ BY GE KG KZ MD RU TJ UA UZ".split())  # noqa: SIM905
_PERSIAN_LETTER = re.compile("[یکپچژگہے]")
CITY_POPULATION = 100_000

Words = tuple[str, ...]


def _spellings(words: list[str], declined: bool) -> Iterator[tuple[Words, int]]:
    variants = [words]
    if len(words) > 1 and words[0] in ARTICLES:
        articles = ["ель", "аль"] if is_cyrillic(words[0]) else ["al", "el"]
        variants += [[article, *words[1:]] for article in articles]
        if len("".join(words[1:])) > 3:
            variants.append(words[1:])
    for variant in variants:
        yield tuple(variant), 0 if variant is words else ALIAS
        if declined and is_cyrillic(words[0]) and len(words) < 4:
            yield from ((form, INFLECTED) for form in decline(variant))


def forms_of(entry: Entry, declined_from: int) -> Iterator[tuple[Words, int]]:
    place = entry.place
    declined = place.country in _CYRILLIC_COUNTRIES or not 0 < place.population < declined_from
    main = fold_name(place.name)
    # A Persian or Urdu spelling may be any word in Arabic: وین is Vienna in the one and "where" in the other.
    spellings = {tuple(main): True}
    for alias in entry.aliases:
        spelled = tuple(fold_name(alias))
        spellings[spelled] = (
            spellings.get(spelled) or place.country in ARAB_COUNTRIES or not _PERSIAN_LETTER.search(alias)
        )
    for spelled, related in spellings.items():
        if not (words := list(spelled)):
            continue
        # GeoNames does not tell Kiev from "Google" for Topeka, but the first letters do.
        if words[0].isascii() and place.kind is Kind.TOWN and words[-1] not in main:
            related = begin_alike(words, main)
        relation = 0 if words == main else ALIAS if related else ALIAS | UNRELATED
        if is_cyrillic(words[0]) and not begin_alike(words, main[-len(words) :]):
            relation |= FORMER
        yield from ((spelling, form | relation) for spelling, form in _spellings(words, declined))
    yield from ((tuple(fold_name(code)), CODE) for code in entry.codes)
    for words in filter(None, map(fold_name, entry.adjectives)):
        yield from ((spelling, form | ADJECTIVE) for spelling, form in _spellings(words, declined))


def pronunciations(entry: Entry) -> set[str]:
    """For cities, and for every town where posts and GeoNames are least likely to agree on a spelling."""
    place = entry.place
    arab = place.country in ARAB_COUNTRIES
    if place.kind is not Kind.TOWN or not (arab or place.population >= CITY_POPULATION):
        return set()
    names = [place.name, *(alias for alias in entry.aliases if arab or is_abjad(alias))]
    spoken = (pronounce(" ".join(words)) for words in map(fold_name, names) if words and not is_cyrillic(words[0]))
    return {name for name in spoken if name.isascii() and len(consonants(name)) >= FEWEST_CONSONANTS}
