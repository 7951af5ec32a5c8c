"""What the words around a name, and the way it is written, say about whether it means a town.

No rule here or in `lookalikes.py` looks past an ordinary word, which lets `sketch.py` throw the rest of a post away.
"""

from collections.abc import Iterator

from tocsin.geo import cues
from tocsin.geo.gazetteer import ALIAS, ARAB_COUNTRIES, CODE, INFLECTED, PHRASE, SOUND
from tocsin.geo.lexicon import Lexicon
from tocsin.geo.mentions import Mention
from tocsin.geo.names import Sense
from tocsin.geo.spelling import UNSPACED, fold
from tocsin.geo.words import CAPITALS, CASELESS, LOWER, PUNCTUATION, QUOTE, TITLE, Word

Evidence = tuple[str, float]
"""A reason and its weight. The weights add up to a score, and a town needs a score above zero."""


class Setting:
    """A name among its neighbours, on trial as one town."""

    __slots__ = ("after", "cue", "earlier", "first", "later", "meaning", "mention", "name", "previous", "town")

    def __init__(self, words: list[Word], mention: Mention, town: Sense) -> None:
        self.mention, self.meaning, self.town = mention, mention.meaning, town
        self.earlier, self.previous, *self.name, self.after, self.later = words[mention.start - 2 : mention.stop + 2]
        self.first = self.name[0]
        self.cue = mention.cue
        if self.meaning.language == "en":
            # English puts its nouns after a name, as in "Kabul airport".
            behind = self.after.cue & (cues.TOWN | cues.SITE | cues.ACT | cues.NAMED_AFTER)
            self.cue = self.cue & ~cues.NAMED_AFTER | behind


def introduction(at: Setting) -> Iterator[Evidence]:
    if at.cue & cues.TOWN:
        yield "called a town", 2.5 if at.mention.cue & cues.TOWN else 1.5
    elif at.cue & cues.AT:
        yield "after 'in' or 'near'", 1.5
    elif at.cue & cues.BEARING:
        seat = any(area.place.area == at.town.place.area for area in at.meaning.areas)
        if seat and at.town.place.country in ARAB_COUNTRIES and at.meaning.language != "ar":
            yield "a side of the province of that name", -1.0
        else:
            yield "after a compass point", 1.0
    elif at.cue & (cues.SITE | cues.ACT):
        yield "beside a site or an act", 1.0
    elif at.cue & (cues.TOWARDS | cues.ORIGIN):
        yield "after 'to', 'on' or 'from'", 0.5
    if at.cue & cues.NAMED_AFTER:
        yield "something named after it", -4.0


def lack_of_introduction(at: Setting, lexicon: Lexicon) -> Iterator[Evidence]:
    if at.cue & cues.TOWN or at.previous.cue & cues.PLACING or len(at.name) > 1:
        return
    town, letters = at.town.place, len(at.first.key)
    if at.meaning.language == "ar":
        # With no capital letters to go by, a short string is usually a word of dialect that the lexicon underrates.
        if not at.town.home and not (town.capital and letters > 3):
            yield "abroad, and not introduced as a place", -1.0 if town.population > 1e6 and letters > 4 else -2.0
        elif town.population < 4e5 and at.meaning.zipf > 3.5 and not (at.first.hashtag or at.cue & cues.PLACING):
            yield "a familiar word, not introduced as a place", -1.4
    elif at.town.form & ALIAS and at.first.key.isascii() and town.country not in ARAB_COUNTRIES:
        usual = lexicon.usage(fold(town.name)).frequency(at.meaning.language)
        if not at.cue & cues.PLACING and (at.meaning.zipf < usual - 0.7 or town.population < 1e6):
            yield "not its usual name", -1.5


def writing(at: Setting) -> Iterator[Evidence]:
    first, form, letters = at.first, at.town.form, len(at.meaning.key)
    if first.hashtag:
        whole, leading = first.hashtag <= len(at.name), at.after.hashtag == first.hashtag
        yield ("a hashtag", 0.5) if whole else ("part of a hashtag", -1.0 if leading else -0.5)
    elif at.name[-1].shape == LOWER:
        yield "in lower case", -1.5
    dateline = at.previous.shape == at.after.shape == PUNCTUATION
    shouted = letters > 4 and (dateline or CAPITALS in (at.previous.shape, at.after.shape))
    if first.shape == CAPITALS and not (shouted or form & CODE):
        yield "could be an acronym", -2.0
    if at.mention.borrowed and not first.hashtag:
        yield "could be a brand", -2.5
    # Коми and Вани are case forms of Qom and Van only by accident.
    stray = form & INFLECTED and not (at.town.home or at.town.place.capital or at.previous.key == "в")
    if letters <= 3 and first.shape != CASELESS:
        yield "short", letters - 4.0
    elif (letters == 4 and stray) or (letters <= 2 and not UNSPACED.match(first.key)):
        yield "short", -1.5
    elif letters > 5 and at.meaning.zipf < 2.8 and not form & SOUND:
        yield "an unusual word", 0.5
    if len(at.name) > 1 and not form & PHRASE:
        yield "written apart", -1.5 if at.town.home else -3.0
    closed = at.after is QUOTE or (at.after.shape == TITLE and at.later is QUOTE)
    if at.previous is QUOTE and closed and not at.mention.cue & cues.TOWN:
        # Russian quotes its clubs, ships and firms. Arabic quotes any foreign name.
        yield "in quotes", -0.5 if first.shape == CASELESS else -4.0
