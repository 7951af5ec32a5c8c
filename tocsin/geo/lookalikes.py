"""Evidence that a town's name is being used for something else: a word, a person or a government."""

import re
from collections.abc import Iterator

from tocsin.geo import cues
from tocsin.geo.evidence import Evidence, Setting
from tocsin.geo.gazetteer import INFLECTED, UNRELATED
from tocsin.geo.lexicon import CALENDAR, COMMON, GIVEN_NAME, SURNAME, TOPONYM, Lexicon
from tocsin.geo.spelling import is_definite_noun
from tocsin.geo.words import CASELESS, COLON, COMMA, LOWER, PUNCTUATION, TITLE

_SLAVIC = ("ru", "uk")
_LOCATING = cues.AT | cues.TOWN
# Endings and prepositions, in folded spelling.
_SURNAME_ENDING = re.compile("(?:ов|ев|ин)(?:а|у|им|ои)?$")
_ADJECTIVE_ENDINGS = ("ому", "ои", "ии", "ая", "ое", "ого", "ую", "ном")
_NOT_GENITIVE = ("у", "ом", "ои", "ою", "е")
_TAKE_THE_INSTRUMENTAL = ("под", "пид", "за", "над", "между")


def _capitalised(at: Setting) -> bool:
    """Whether its capital letter means anything: not at the start of a sentence, nor in an English headline."""
    if at.first.shape != TITLE or (at.first.hashtag and at.previous.hashtag):
        return False
    if at.meaning.language in _SLAVIC:
        return at.previous.shape != PUNCTUATION or at.previous is COMMA
    return at.previous.shape == LOWER


def frequent_word(at: Setting) -> Iterator[Evidence]:
    if capitalised := _capitalised(at):
        yield "capitalised", 0.3
    if excess := at.meaning.excess(at.town):
        introduced = at.previous.cue & cues.TOWN or (capitalised and at.cue & _LOCATING)
        slope = 0.8 if introduced else 1.3 + 0.6 * excess * (at.first.shape == CASELESS)
        yield "a frequent word", -slope * excess * (2 if at.town.form & UNRELATED else 1)
    if not at.town.home and at.town.place.population < 5e4 and at.meaning.zipf > 2.8 and at.meaning.language != "en":
        yield "a familiar word for a small town abroad", -1.0


def dictionary_word(at: Setting) -> Iterator[Evidence]:
    senses, zipf, population = at.meaning.senses, at.meaning.zipf, at.town.place.population
    slavic = at.meaning.language in _SLAVIC
    # The Russian dictionary lists the towns that are well known, so a frequent word that it does not list is none.
    # "Посёлок" overrules it, but not "г", which also ends a date.
    called_one = at.town.home and at.previous.cue & cues.TOWN and len(at.previous.key) > 1
    plausible = senses & TOPONYM or zipf < 3.5 or called_one
    person = senses & (GIVEN_NAME | SURNAME)
    unlike_a_surname = (at.town.home or senses & TOPONYM) and not _SURNAME_ENDING.search(at.first.key)
    if senses & CALENDAR:
        yield "a month or a day", -4.0
    elif senses & COMMON and not (_capitalised(at) and (plausible if slavic else at.cue & cues.PLACING)):
        introduced = at.cue & cues.TOWN or (at.town.home and at.previous.cue & cues.AT)
        yield "also a common word", -1.5 if introduced and at.first.shape == CASELESS else -2.5
    elif person and slavic and not plausible:
        yield "also a personal name", -2.5
    elif person and not at.cue & _LOCATING:
        if slavic and senses & GIVEN_NAME and zipf > 4.3:
            yield "also a personal name", -2.5
        elif population < (2e5 if slavic else 7e5):
            yield "also a personal name", -1.5 if slavic else -1.0
    elif slavic and not (at.cue & cues.PLACING or at.first.hashtag or population > 5e5 or unlike_a_surname):
        yield "could be a surname", -1.0


def longer_name(at: Setting, lexicon: Lexicon) -> Iterator[Evidence]:
    first, previous, after = at.first, at.previous, at.after
    if 0 < first.hashtag <= len(at.name):
        return
    preceded = previous.shape in (TITLE, CASELESS) and not previous.cue and previous.hashtag == first.hashtag
    followed = after.shape == TITLE and not after.cue and after.hashtag == first.hashtag
    given = preceded and lexicon.traits(previous.key) & (GIVEN_NAME | COMMON) == GIVEN_NAME
    if previous.cue & cues.TITLE or (given and not at.cue & cues.PLACING):
        yield "after a title or a given name", -2.0 if first.shape == CASELESS else -4.0
    elif followed and at.meaning.senses & GIVEN_NAME and not at.cue & _LOCATING:
        yield "a given name before a surname", -3.0
    elif (
        followed
        and at.meaning.language == "en"
        and at.later.shape < TITLE
        and first.shape == TITLE
        and not first.hashtag
    ) or (followed and at.meaning.language in _SLAVIC and not (at.town.home or at.town.form & INFLECTED or at.cue)):
        yield "begins a longer name", -1.5
    elif previous.shape == TITLE and not previous.cue and at.earlier.shape == LOWER and not at.cue:
        yield "ends a longer name", -1.5


def modifier(at: Setting) -> Iterator[Evidence]:
    """The name describes the next word, as in "на Северном флоте", or governs it, as in حماة الوطن."""
    key = at.first.key
    if 0 < at.first.hashtag <= len(at.name) or at.after.shape == PUNCTUATION or at.after.cue:
        return
    if is_definite_noun(at.after.key) and not (at.cue or key.startswith("ال")):
        yield "a noun that governs the next", -1.6
    elif at.previous.key not in _TAKE_THE_INSTRUMENTAL:
        in_a_city = at.town.place.population > 2e5 and at.cue & cues.AT
        if at.meaning.senses & COMMON and key.endswith(_ADJECTIVE_ENDINGS) and not in_a_city:
            yield "an adjective", -3.0
        elif key.endswith(("ском", "цком")):
            yield "an adjective", -2.5


def government(at: Setting, other_states: bool) -> Iterator[Evidence]:
    if not at.town.place.capital or at.cue & cues.PLACING:
        return
    # A dateline, or a hashtag that is no part of a sentence. Arabic news writes hashtags into its sentences.
    apart = at.after is not COLON and all(word.shape == PUNCTUATION or word.hashtag for word in (at.previous, at.after))
    apart = apart or (at.first.hashtag > 0 and at.first.shape != CASELESS)
    if at.meaning.language in _SLAVIC:
        # Without a preposition, only the genitive is likely to be the place: "суд Москвы".
        acts = not apart and (not at.town.form & INFLECTED or (not at.cue and at.first.key.endswith(_NOT_GENITIVE)))
    else:
        acts = not at.cue & (cues.ORIGIN | cues.TOWARDS) and (at.after is COLON or bool(at.after.cue & cues.SAYS))
    if acts or at.cue & cues.PARTY:
        yield "stands for its government", -4.0
    elif other_states and not apart:
        yield "a capital beside another state", -2.5
