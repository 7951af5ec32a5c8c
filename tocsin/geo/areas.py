"""Telling the countries and provinces in a text from its towns."""

from msgspec import Struct

from tocsin.geo import cues
from tocsin.geo.gazetteer import ADJECTIVE, CODE
from tocsin.geo.lexicon import COMMON
from tocsin.geo.mentions import Mention
from tocsin.geo.names import Sense
from tocsin.geo.places import Place
from tocsin.geo.words import CAPITALS, COMMA, LOWER, Word


class TownMention(Struct, gc=False):
    mention: Mention
    inside: list[Sense]
    """The namesakes in the area that is named right after it: "Tripoli, Lebanon"."""
    contradicted: bool
    """A state's code follows, and that state has no such town."""


class Sorting(Struct, gc=False):
    towns: list[TownMention] = []
    named: list[Place] = []
    alluded: list[Place] = []
    """The named areas, and those behind adjectives such as "Syrian"."""


def _called_an_area(words: list[Word], mention: Mention) -> bool:
    """As in "Aleppo province", "ريف حلب", "Homs northern countryside" or "Homs and Hama provinces"."""
    if mention.cue & cues.AREA_BEFORE:
        return True
    after, later = words[mention.stop], words[mention.stop + 1]
    if after.cue & cues.BEARING:
        after = later
    elif after.cue & cues.AND and later.starts:
        after = words[mention.stop + 2]
    # In "Salma town, Latakia province", English "town" belongs to the name before it.
    return bool(after.cue & cues.AREA_AFTER) and (mention.meaning.language == "en" or not mention.cue & cues.TOWN)


def _areas_meant(words: list[Word], mention: Mention) -> list[Sense]:
    meaning = mention.meaning
    if words[mention.start].shape == LOWER and meaning.language == "en" and meaning.senses & COMMON:
        return []  # A turkey.
    coded = words[mention.start - 1] is COMMA  # IN and OR are states only there.
    rivals = [sense for sense in meaning.areas[:3] if sense.prominence > meaning.areas[0].prominence - 1]
    return [sense for sense in rivals if meaning.passes_for(sense) or (coded and sense.form & CODE)]


def _qualify(words: list[Word], mention: Mention, following: Mention | None) -> TownMention:
    comma = words[mention.stop] is COMMA
    adjacent = following and following.start == mention.stop + comma and not following.cue & cues.AND
    if not (following and adjacent and (areas := following.meaning.areas)):
        return TownMention(mention, [], False)
    province_follows = comma and bool(areas[0].place.province)
    if mention.meaning.is_area and not province_follows:
        return TownMention(mention, [], False)  # "Lebanon, PA" is a town, but "Palestine, America" is a list.
    unsure = 0 if words[following.stop].cue & cues.AREA_AFTER else ADJECTIVE  # "Луганская" needs its "область".
    unsure |= CODE if not comma and words[mention.start].shape == CAPITALS else 0
    codes = {sense.place.area for sense in areas if not sense.form & unsure}
    inside = [town for town in mention.meaning.towns if town.place.province in codes or town.place.country in codes]
    return TownMention(mention, inside, province_follows and not inside and bool(areas[0].form & CODE))


def sort_mentions(words: list[Word], mentions: list[Mention]) -> Sorting:
    sorting = Sorting()
    called = [_called_an_area(words, mention) for mention in mentions]
    provinces = {mention.meaning.key for mention, is_called in zip(mentions, called, strict=True) if is_called}
    qualifies = False
    for mention, following, is_called in zip(mentions, [*mentions[1:], None], called, strict=False):
        meaning, town = mention.meaning, _qualify(words, mention, following)
        # "#حلب" under a post about "ريف حلب" is the province again.
        is_called = is_called or (words[mention.start].hashtag > 0 and meaning.key in provinces)
        # عمان is Oman, but "العاصمة عمان" is Amman.
        capital = mention.cue & cues.TOWN and meaning.towns and meaning.towns[0].place.capital
        if not is_called and (town.inside or capital or not (qualifies or meaning.is_area)):
            sorting.towns.append(town)
        else:
            certain = is_called or qualifies
            for sense in (meaning.areas[:3] or meaning.towns[:1]) if certain else _areas_meant(words, mention):
                sorting.alluded.append(sense.place)
                if is_called or not sense.form & ADJECTIVE:
                    sorting.named.append(sense.place)
        qualifies = bool(town.inside)
    return sorting
