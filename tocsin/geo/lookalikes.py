"""Evidence that a town's name is being used for something else: a word, a person or a government."""

from collections.abc import Iterator

import numpy as np

from tocsin.geo import cues
from tocsin.geo.affixes import Affixes
from tocsin.geo.columns import Array, has
from tocsin.geo.evidence import Evidence, Setting, first_of
from tocsin.geo.forms import ALIAS, FORMER, INFLECTED, UNRELATED
from tocsin.geo.gazetteer import NAME
from tocsin.geo.lexicon import CALENDAR, COMMON, GIVEN_NAME, SURNAME, TOPONYM, Lexicon
from tocsin.geo.mentions import said_elsewhere
from tocsin.geo.tokens import CASELESS, COLON, COMMA, LOWER, TITLE

_LOCATING = cues.AT | cues.TOWN
# In folded spelling.
_SURNAME_ENDINGS = Affixes(*(stem + case for stem in ("ов", "ев", "ин") for case in ("", "а", "у", "им", "ои")))
_ADJECTIVE_ENDINGS = Affixes("ому", "ои", "ии", "ая", "ое", "ого", "ую", "ном")
_AGREEING_ENDINGS = Affixes("им", "ого", "ому", "ои", "ую")
_ONLY_ADJECTIVE_ENDINGS = Affixes("ском", "цком")
_NOT_GENITIVE = Affixes("у", "ом", "ои", "ою", "е")
_TAKE_THE_INSTRUMENTAL = Affixes("под", "пид", "за", "над", "между")
_ARTICLE, _ARABIC_ADJECTIVE_ENDINGS = Affixes("ال"), Affixes("ه", "ي")


def _capitalised(at: Setting) -> Array:
    """Whether its capital letter means anything: not at the start of a sentence, nor in an English headline."""
    before = at.previous
    midway = np.where(at.slavic, ~before.punctuation | (before.shape == COMMA), before.shape == LOWER)
    return np.asarray(midway & (at.first.shape == TITLE) & ~(at.tagged & (before.hashtag > 0)))


def frequent_word(at: Setting) -> Iterator[Evidence]:
    capitalised, excess = _capitalised(at), at.town.excess
    yield "capitalised", capitalised, 0.3
    introduced = has(at.previous.cue, cues.TOWN) | (capitalised & has(at.cue, _LOCATING))
    slope = np.where(introduced, 0.8, 1.3 + 0.6 * excess * at.caseless)
    yield "a frequent word", excess > 0, -slope * excess * (1 + has(at.town.form, UNRELATED))
    small_abroad = ~at.town.home & (at.place.population < 5e4)
    yield "a familiar word for a small town abroad", small_abroad & (at.zipf > 2.8) & ~at.english, -1.0


def dictionary_word(at: Setting, supported: Array) -> Iterator[Evidence]:
    senses, slavic, home, population = at.senses, at.slavic, at.town.home, at.place.population
    # The Russian dictionary lists the towns that are well known, so a frequent word that it does not list is none.
    # "Посёлок" overrules it, but not "г", which also ends a date.
    called_one = home & has(at.previous.cue, cues.TOWN) & (at.previous.length > 1)
    plausible = has(senses, TOPONYM) | (at.zipf < 3.5) | called_one
    common = has(senses, COMMON) & ~(_capitalised(at) & np.where(slavic, plausible, at.placed))
    introduced = has(at.cue, cues.TOWN) | (home & has(at.previous.cue, cues.AT))
    person = has(senses, GIVEN_NAME | SURNAME)
    loose_person = person & ~has(at.cue, _LOCATING)
    surely_a_person = (person & ~plausible) | (loose_person & has(senses, GIVEN_NAME) & (at.zipf > 4.3))
    # A town that once bore a leader's name: Сталин is not Donetsk.
    surely_a_person |= loose_person & has(at.town.form, FORMER) & ~has(senses, TOPONYM)
    unlike_a_surname = (home | has(senses, TOPONYM)) & ~_SURNAME_ENDINGS.end(at.first, at.letters)
    excused = at.placed | at.tagged | (population > 5e5) | unlike_a_surname | loose_person
    yield from first_of(
        ("a month or a day", has(senses, CALENDAR), -4.0),
        ("also a common word", common & at.caseless & ~(home | supported | introduced), -4.0),
        ("also a common word", common, np.where(introduced & at.caseless, -1.5, -2.5)),
        ("also a personal name", slavic & surely_a_person, -2.5),
        ("also a personal name", loose_person & (population < np.where(slavic, 2e5, 7e5)), np.where(slavic, -1.5, -1)),
        ("could be a surname", slavic & ~excused, -1.0),
    )


def longer_name(at: Setting, lexicon: Lexicon) -> Iterator[Evidence]:
    first, previous, after = at.first, at.previous, at.after
    proper = (previous.shape == TITLE) | (previous.shape == CASELESS)
    preceded = proper & (previous.cue == 0) & (previous.hashtag == first.hashtag)
    name_follows = (after.shape == TITLE) & (after.cue == 0)
    followed = name_follows & (after.hashtag == first.hashtag)
    surnamed = followed | (name_follows & at.slavic & ~has(after.role, NAME))  # Владимиру #Путину
    given = preceded & (lexicon.senses(previous.key) & (GIVEN_NAME | COMMON) == GIVEN_NAME)
    titled = has(previous.cue, cues.TITLE) | (given & ~at.placed)
    begins = at.english & (at.later.shape < TITLE) & (first.shape == TITLE) & ~at.tagged
    begins |= at.slavic & ~(at.town.home | has(at.town.form, INFLECTED)) & at.uncued
    begins |= at.slavic & (at.place.population < 2e4) & _AGREEING_ENDINGS.end(first, at.letters) & at.uncued
    trailing = (previous.shape == TITLE) & (previous.cue == 0) & (at.mention.cue == 0)
    ends = trailing & (at.earlier.shape == LOWER) & (at.uncued | has(at.town.form, ALIAS))
    for reason, holds, weight in first_of(
        ("after a title or a given name", titled, np.where(at.caseless, -2.0, -4.0)),
        ("a given name before a surname", surnamed & has(at.senses, GIVEN_NAME) & ~has(at.cue, _LOCATING), -3.0),
        ("ends a longer name", trailing & first.article & has(at.town.form, UNRELATED), -4.0),  # Ahrar al-Sham
        ("begins a longer name", followed & begins, -1.5),
        ("ends a longer name", ends, -1.5),
    ):
        yield reason, holds & ~at.whole_tag, weight
    # #HurricaneFlorence says what #Florence is.
    titled = has(previous.cue, cues.TITLE)
    elsewhere = said_elsewhere(at.mention, titled) & ~titled
    yield "after a title elsewhere", elsewhere & ~has(at.cue, _LOCATING), -3.0


def modifier(at: Setting) -> Iterator[Evidence]:
    """The name describes the next word, as in "на Северном флоте", or governs it, as in حماة الوطن."""
    joined = ~(at.whole_tag | at.after.punctuation) & ~has(at.after.cue, ~cues.NAMED_AFTER)
    definite_noun = _ARTICLE.begin(at.after, at.letters) & ~_ARABIC_ADJECTIVE_ENDINGS.end(at.after, at.letters)
    may_agree = joined & ~_TAKE_THE_INSTRUMENTAL.are(at.previous.key)
    in_a_city, renamed = (at.place.population > 2e5) & has(at.cue, cues.AT), has(at.town.form, FORMER)
    governs = joined & definite_noun & ~_ARTICLE.begin(at.first, at.letters)
    ordinary = has(at.senses, COMMON)
    yield from first_of(
        ("a noun that governs the next", governs & (at.uncued | (ordinary & ~has(at.cue, cues.TOWN))), -1.6),
        ("an adjective", may_agree & ordinary & _ADJECTIVE_ENDINGS.end(at.first, at.letters) & ~in_a_city, -3.0),
        ("an adjective", may_agree & _ONLY_ADJECTIVE_ENDINGS.end(at.first, at.letters), -2.5 - 2.5 * renamed),
    )


def government(at: Setting, other_states: Array, qualified: Array) -> Iterator[Evidence]:
    capital, colon = at.place.capital & ~at.placed, at.after.shape == COLON
    # A dateline, or a hashtag that is no part of a sentence. Arabic news writes hashtags into its sentences.
    before, behind = (word.punctuation | (word.hashtag > 0) for word in (at.previous, at.after))
    listed = (at.after.shape == COMMA) & has(at.later.role, NAME) & at.english & ~qualified
    apart = (before & behind & ~colon & ~listed) | (at.tagged & ~at.caseless)
    # Without a preposition, only the genitive is likely to be the place: "суд Москвы".
    subject = ~apart & (~has(at.town.form, INFLECTED) | (at.uncued & _NOT_GENITIVE.end(at.first, at.letters)))
    speaks = ~has(at.cue, cues.ORIGIN | cues.TOWARDS) & (colon | has(at.after.cue, cues.SAYS))
    acts = np.where(at.slavic, subject, speaks) | has(at.cue, cues.PARTY)
    yield from first_of(
        ("stands for its government", capital & acts, -4.0),
        ("a capital beside another state", capital & other_states & ~apart, -2.5),
    )
