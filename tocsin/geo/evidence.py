"""How the words around a name bear on whether it means a town.

No rule here looks past an ordinary word, which is what lets `sketch.py` throw the rest of a post away.
"""

import re
from collections.abc import Iterator

from tocsin.geo import cues
from tocsin.geo.gazetteer import ARAB_COUNTRIES, CODE, INFLECTED, PHRASE, SOUND
from tocsin.geo.lexicon import CALENDAR, COMMON, GIVEN_NAME, SURNAME, TOPONYM, Lexicon
from tocsin.geo.mentions import Mention
from tocsin.geo.names import Sense
from tocsin.geo.spelling import is_definite_noun
from tocsin.geo.words import CAPITALS, CASELESS, COLON, COMMA, LOWER, PUNCTUATION, QUOTE, TITLE, Word

Evidence = tuple[str, float]
"""A reason and its weight. The weights add up to a score, and a town needs a score above zero."""

_PERSON = GIVEN_NAME | SURNAME
_PLACING = cues.TOWN | cues.AT | cues.BEARING | cues.SITE | cues.ACT
_SURNAME_ENDING = re.compile("(?:ов|ев|ин)(?:а|у|им|ои)?$")
_ADJECTIVE_ENDINGS = ("ому", "ои", "ии", "ая", "ое", "ого", "ую", "ном")


def names_an_area(words: list[Word], mention: Mention) -> bool:
    """As in "Aleppo province", "ريف حلب", "Homs northern countryside" or "Homs and Hama provinces"."""
    if mention.cue & cues.AREA_BEFORE:
        return True
    after, then = words[mention.stop], words[mention.stop + 1]
    if after.cue & cues.BEARING:
        after = then
    elif after.cue & cues.AND and then.starts:
        after = words[mention.stop + 2]
    return bool(after.cue & cues.AREA_AFTER) and not mention.cue & cues.TOWN


def cue_of(words: list[Word], mention: Mention) -> int:
    """The cues on either side: English puts its nouns after a name, as in "Kabul airport"."""
    behind = words[mention.stop].cue & (cues.TOWN | cues.SITE | cues.ACT | cues.NAMED_AFTER)
    return mention.cue & ~cues.NAMED_AFTER | behind if mention.meaning.language == "en" else mention.cue


def _setting(mention: Mention, town: Sense, cue: int) -> Iterator[Evidence]:
    if cue & cues.TOWN:
        yield "called a town", 2.5 if mention.cue & cues.TOWN else 1.5
    elif cue & cues.AT:
        yield "after 'in' or 'near'", 1.5
    elif cue & cues.BEARING:
        seat = any(area.place.area == town.place.area for area in mention.meaning.areas)
        if seat and town.place.country in ARAB_COUNTRIES and mention.meaning.language != "ar":
            yield "a side of the province of that name", -1.0
        else:
            yield "after a compass point", 1.0
    elif cue & (cues.SITE | cues.ACT):
        yield "beside a site or an act", 1.0
    elif cue & (cues.TOWARDS | cues.ORIGIN):
        yield "after 'to', 'on' or 'from'", 0.5
    if cue & cues.NAMED_AFTER:
        yield "something named after it", -4.0


def _writing(words: list[Word], mention: Mention, town: Sense) -> Iterator[Evidence]:
    first, last = words[mention.start], words[mention.stop - 1]
    previous, after = words[mention.start - 1], words[mention.stop]
    count = mention.stop - mention.start
    letters = sum(len(word.key) for word in words[mention.start : mention.stop])
    if first.hashtag:
        yield ("a hashtag", 0.5) if first.hashtag <= count else ("part of a hashtag", -0.7)
    elif last.shape == LOWER:
        yield "in lower case", -1.5
    shouted = letters > 4 and (previous.shape == CAPITALS or after.shape in (CAPITALS, PUNCTUATION))
    if first.shape == CAPITALS and not (shouted or town.form & CODE):
        yield "could be an acronym", -2.0
    if mention.borrowed and not first.hashtag:
        yield "could be a brand", -2.5
    if letters <= 3 and first.shape != CASELESS:
        yield "short", -1.0 * (4 - letters)
    elif letters <= 2 and first.key < "\u0e00":
        yield "short", -1.5
    elif letters > 5 and mention.meaning.zipf < 2.8 and not town.form & SOUND:
        yield "an unusual word", 0.5
    if count > 1 and not town.form & PHRASE:
        yield "written apart", -1.5
    closed = after is QUOTE or (after.shape == TITLE and words[mention.stop + 1] is QUOTE)
    if previous is QUOTE and closed and not mention.cue & cues.TOWN:
        yield "in quotes", -4.0 if first.shape != CASELESS else -0.5


def _other_senses(words: list[Word], mention: Mention, town: Sense, cue: int) -> Iterator[Evidence]:
    meaning, first, previous = mention.meaning, words[mention.start], words[mention.start - 1]
    # Inside a sentence a capital letter speaks against the common word, unless it is an English headline's.
    cyrillic = meaning.language in ("ru", "uk")
    inside = (previous.shape != PUNCTUATION or previous is COMMA) if cyrillic else previous.shape == LOWER
    proper = first.shape == TITLE and inside and not (first.hashtag and previous.hashtag)
    known = meaning.senses & TOPONYM or meaning.zipf < 3.5
    familiar = (town.home or meaning.senses & TOPONYM) and not _SURNAME_ENDING.search(first.key)
    if proper:
        yield "capitalised", 0.3
    if excess := meaning.excess(town):
        slope = (
            1.3 + 0.6 * excess if first.shape == CASELESS else 0.8 if proper and cue & (cues.AT | cues.TOWN) else 1.3
        )
        yield "a frequent word", -slope * excess
    if meaning.senses & CALENDAR:
        yield "a month or a day", -4.0
    elif meaning.senses & COMMON and not (proper and (known if cyrillic else cue & _PLACING)):
        yield (
            "also a common word",
            -1.5 if first.shape == CASELESS and (cue & cues.TOWN or (town.home and previous.cue & cues.AT)) else -2.5,
        )
    elif meaning.senses & _PERSON and cyrillic and not known:
        yield "also a personal name", -2.5
    elif meaning.senses & _PERSON and not cue & (cues.AT | cues.TOWN):
        if cyrillic and meaning.senses & GIVEN_NAME and meaning.zipf > 4.3:
            yield "also a personal name", -2.5
        elif town.place.population < (2e5 if cyrillic else 7e5):
            yield "also a personal name", -1.5 if cyrillic else -1.0
    elif cyrillic and not (cue & _PLACING or first.hashtag or town.place.population > 5e5 or familiar):
        yield "could be a surname", -1.0
    if not town.home and town.place.population < 5e4 and meaning.zipf > 2.8 and meaning.language != "en":
        yield "a familiar word for a small town abroad", -1.0
    elif (
        not town.home
        and meaning.language == "ar"
        and not (town.place.capital or cue & cues.TOWN or previous.cue & _PLACING)
    ):
        yield "abroad, with no capital letter or preposition to show it", -2.0 if town.place.population < 1e6 else -1.0


def _longer_name(words: list[Word], mention: Mention, town: Sense, cue: int, lexicon: Lexicon) -> Iterator[Evidence]:
    first, previous, after = words[mention.start], words[mention.start - 1], words[mention.stop]
    meaning = mention.meaning
    if first.hashtag and first.hashtag <= mention.stop - mention.start:
        return
    before = 0
    if previous.shape in (TITLE, CASELESS) and not previous.cue and previous.hashtag == first.hashtag:
        before = lexicon.usage(previous.key).senses
    follows = after.shape == TITLE and not after.cue and after.hashtag == first.hashtag
    if previous.cue & cues.TITLE or (before & GIVEN_NAME and not before & COMMON and not cue & _PLACING):
        yield "after a title or a given name", -4.0 if first.shape != CASELESS else -2.0
    elif follows and meaning.senses & GIVEN_NAME and not cue & (cues.AT | cues.TOWN):
        yield "a given name before a surname", -3.0
    elif follows and meaning.language == "en" and words[mention.stop + 1].shape < TITLE and not first.hashtag:
        yield "begins a longer name", -1.5
    elif previous.shape == TITLE and not previous.cue and words[mention.start - 2].shape == LOWER:
        yield "ends a longer name", -1.5
    if is_definite_noun(after.key) and not (cue or after.cue or first.key.startswith("ال")):
        yield "a noun that governs the next, as in حماة الوطن", -1.6
    if after.shape != PUNCTUATION and not after.cue and previous.key not in ("под", "пид", "за", "над", "между"):
        city = town.place.population > 2e5 and cue & cues.AT
        common = meaning.senses & COMMON and first.key.endswith(_ADJECTIVE_ENDINGS) and not city
        if common or first.key.endswith(("ском", "цком")):
            yield "an adjective", -3.0 if common else -2.5


def _government(words: list[Word], mention: Mention, town: Sense, cue: int, abroad: bool) -> Iterator[Evidence]:
    first, after = words[mention.start], words[mention.stop]
    if not town.place.capital or cue & _PLACING:
        return
    previous = words[mention.start - 1]
    # A dateline, or one of a row of hashtags.
    alone = after is not COLON and all(word.shape == PUNCTUATION or word.hashtag for word in (previous, after))
    alone = alone or (first.hashtag > 0 and first.shape != CASELESS)
    if mention.meaning.language in ("ru", "uk"):
        # Without a preposition, only the genitive is likely to be the place: "суд Москвы".
        acts = not town.form & INFLECTED or (not cue and first.key.endswith(("у", "ом", "ои", "ою", "е")))
        acts = acts and not alone
    else:
        acts = after is COLON or bool(after.cue & cues.SAYS)
    if acts or cue & cues.PARTY:
        yield "stands for its government", -4.0
    elif abroad and not alone:
        yield "a capital beside another state", -2.5


def gather(words: list[Word], mention: Mention, town: Sense, abroad: bool, lexicon: Lexicon) -> list[Evidence]:
    """Everything for and against reading a mention as this town. `abroad`: the text names another state."""
    cue = cue_of(words, mention)
    return [
        *_setting(mention, town, cue),
        *_writing(words, mention, town),
        *_other_senses(words, mention, town, cue),
        *_longer_name(words, mention, town, cue, lexicon),
        *_government(words, mention, town, cue, abroad),
    ]
