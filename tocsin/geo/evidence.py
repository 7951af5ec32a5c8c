"""How the words around a name bear on whether it means a town."""

from tocsin.geo import cues
from tocsin.geo.gazetteer import INFLECTED, PHRASE
from tocsin.geo.lexicon import CALENDAR, COMMON, GIVEN_NAME, SURNAME, TOPONYM, Lexicon
from tocsin.geo.mentions import Mention
from tocsin.geo.words import CAPITALS, CASELESS, COLON, LOWER, QUOTE, TITLE, Word

# Evidence adds up to a score, and a town needs a score above zero.
WEIGHTS = {
    "after 'in' or 'near'": 1.5,
    "after 'to' or 'on'": 0.5,
    "after 'from'": 0.3,
    "called a town": 2.5,
    "beside a site or an event": 1.0,
    "after a compass point": 1.0,
    "hashtag": 0.3,
    "capitalised": 0.3,
    "in lower case": -2.0,
    "in capitals": -1.0,
    "in quotes": -2.0,
    "short": -1.0,
    "separate words": -2.0,
    "part of a longer name": -1.5,
    "a person's name": -4.0,
    "also a personal name": -1.0,
    "also a common word": -1.0,
    "a date": -5.0,
    "something named after it": -4.0,
    "stands for a government": -4.0,
}


def _before(words: list[Word], mention: Mention) -> Word:
    at = mention.start - 1
    while at > 1 and (words[at].cue & cues.LINK or words[at] is QUOTE):
        at -= 1
    return words[at]


def names_an_area(words: list[Word], mention: Mention) -> bool:
    """ "Aleppo province", "the province of Aleppo", "ريف حلب الشمالي", "Homs and Hama provinces"."""
    before, after = _before(words, mention), words[mention.stop]
    if before.cue & cues.AREA_BEFORE or (before.cue & cues.AREA_AFTER and words[mention.start - 1].key == "of"):
        return True
    if after.cue & (cues.BEARING | cues.AND):
        after = words[mention.stop + 1]
    return bool(after.cue & cues.AREA_AFTER) and not before.cue & cues.TOWN


def frequency(words: list[Word], mention: Mention, lexicon: Lexicon) -> float:
    """How often the name's words are written in any sense, on the Zipf scale."""
    span = words[mention.start : mention.stop]
    zipf = min(lexicon.usage(word.key).zipf.get(mention.language, 0) for word in span)
    return zipf - 1.5 * (len(span) - 1)


def gather(words: list[Word], mention: Mention, lexicon: Lexicon) -> list[str]:
    first, previous, after = words[mention.start], words[mention.start - 1], words[mention.stop]
    cue = mention.particle & ~cues.AND or _before(words, mention).cue
    town = mention.meaning.towns[0]
    single = mention.stop - mention.start == 1
    found = []
    if cue & cues.TOWN or (after.cue & cues.TOWN and mention.language == "en"):
        found.append("called a town")
    elif cue & cues.AT:
        found.append("after 'in' or 'near'")
    elif cue & cues.BEARING:
        found.append("after a compass point")
    elif (cue | after.cue * (mention.language == "en")) & cues.SITE:
        found.append("beside a site or an event")
    elif cue & cues.TOWARDS:
        found.append("after 'to' or 'on'")
    elif cue & cues.ORIGIN:
        found.append("after 'from'")
    placed = bool(found)
    if first.hashtag:
        found.append("hashtag")
    elif words[mention.stop - 1].shape == LOWER:
        found.append("in lower case")
    elif first.shape == CAPITALS:
        found.append("in capitals")
    elif first.shape == TITLE and previous.shape == LOWER:
        found.append("capitalised")
    if previous is QUOTE and after is QUOTE and not placed:
        found.append("in quotes")
    if len(mention.key) <= 3 - (first.shape == CASELESS):
        found.append("short")
    if not single and not town.form & PHRASE:
        found.append("separate words")
    senses = lexicon.usage(mention.key).senses if single else 0
    if senses & CALENDAR:
        found.append("a date")
    elif senses & (GIVEN_NAME | SURNAME) and not senses & TOPONYM:
        found.append("also a personal name")
    elif senses & COMMON and not senses & TOPONYM:
        found.append("also a common word")
    if not first.hashtag:
        if previous.cue & cues.TITLE or (
            previous.shape == TITLE and not previous.cue and lexicon.usage(previous.key).senses & GIVEN_NAME
        ):
            found.append("a person's name")
        elif after.shape == TITLE and not after.cue and not after.hashtag and not after.starts:
            if senses & GIVEN_NAME and not cue & cues.AT:
                found.append("a person's name")
            elif previous.shape == LOWER and mention.language == "en":
                found.append("part of a longer name")
    if (after.cue if mention.language == "en" else previous.cue) & cues.NAMED_AFTER:
        found.append("something named after it")
    if town.place.capital and not first.hashtag:
        if mention.language in ("ru", "uk"):
            governs = not placed and (cue & cues.PARTY or not town.form & INFLECTED)
        else:
            governs = not cue & (cues.AT | cues.TOWN) and (cue & cues.PARTY or after.cue & cues.SAYS or after is COLON)
        if governs:
            found.append("stands for a government")
    return found
