"""Finding the names in a text, each with the cue that leads to it."""

from msgspec import Struct

from tocsin.geo import cues
from tocsin.geo.gazetteer import BEGINNING, LONG_NAME, NAME
from tocsin.geo.names import Meaning, Names
from tocsin.geo.sound import is_article
from tocsin.geo.words import CAPITALS, CASELESS, LOWER, PUNCTUATION, QUOTE, TITLE, Word

_LONGEST_NAME = 6
_MOST_LINKS = 3
_NAME_SHAPES = (TITLE, CASELESS)
_LEADS_TO_A_TOWN = cues.AT | cues.TOWN | cues.BEARING | cues.ACT | cues.TOWARDS


class Mention(Struct, gc=False):
    start: int
    stop: int
    meaning: Meaning
    cue: int
    """Of the word before it, or of what is attached in front."""
    borrowed: bool
    """In Latin letters in a text that is not."""


def _cue_before(words: list[Word], start: int) -> int:
    at = start - 1
    while start - at <= _MOST_LINKS and (words[at].cue & cues.LINK or words[at] is QUOTE):
        at -= 1
    cue, earlier = words[at].cue, words[at - 1].cue
    if cue & cues.ORIGIN and earlier & (cues.AT | cues.BEARING):
        return cues.AT  # недалеко от, بالقرب من
    if words[start - 1].key == "of" and cue & (cues.AREA_AFTER | cues.BEARING):
        return cues.AREA_BEFORE if cue & cues.AREA_AFTER else cues.AT  # province of, north of
    return cue | earlier & cues.ACT if cue & (cues.AT | cues.TOWARDS) else cue


def _spelled(words: list[Word], at: int, names: Names) -> tuple[tuple[str, ...], int]:
    """The longest name that starts here, and the cue of its particle."""
    longest: tuple[str, ...] = ()
    attached = 0
    first = words[at]
    for key, role, particle in first.starts:
        parts: tuple[str, ...] = (key,)
        if role & NAME and not longest:
            longest, attached = parts, particle
        for word in words[at + 1 : at + _LONGEST_NAME]:
            if not role & BEGINNING or word.shape == PUNCTUATION:
                break
            parts += (word.key,)
            role = names.roles["".join(parts)]
            whole = role & LONG_NAME or (role & NAME and len(key) > 2 and not (first.cue | word.cue) & ~cues.SAYS)
            if whole and len(parts) > len(longest) and (word.shape != LOWER or first.shape == LOWER or word.hashtag):
                longest, attached = parts, particle
    return longest, attached


def _sounded(words: list[Word], at: int, spelled: int) -> list[tuple[str, ...]]:
    """The runs of more than `spelled` words from here that could be a name in an unlisted spelling, longest first."""
    first = words[at]
    parts: tuple[str, ...] = ()
    runs = []
    for word in words[at : at + 4]:
        parts += (word.key,)
        if is_article(word.key):
            continue
        unfit = word.shape not in _NAME_SHAPES and not word.hashtag
        if unfit or word.cue & ~cues.SAYS or word.hashtag != first.hashtag:
            break
        if len(parts) > spelled:
            runs.append(parts)
        if first.shape == CASELESS:
            break
    return runs[::-1]


def _shared_cue(last: Mention, word: Word, at: int, cue: int, particle: int) -> int:
    """A cue serves both names in "provinces of Homs and Hama", and reaches over the area in "in Syria's Aleppo"."""
    if cue & ~cues.AND or last.stop != at - (cue == cues.AND):
        return cue
    return last.cue if (particle | cue) & cues.AND or (last.meaning.is_area and not word.hashtag) else cue


def find_mentions(words: list[Word], names: Names, language: str) -> list[Mention]:
    """The longest name at each position, from left to right."""
    mentions: list[Mention] = []
    done = 0
    for at, word in enumerate(words):
        if not (word.starts or (word.shape in _NAME_SHAPES and len(word.key) > 3)) or at < done:
            continue
        parts, particle = _spelled(words, at, names) if word.starts else ((), 0)
        if not parts and word.cue & ~cues.SAYS and not is_article(word.key):
            continue  # A cue may begin a listed name, but never one that is matched by sound.
        cue = particle & ~cues.AND or _cue_before(words, at)
        readings = [parts] if parts else []
        if word.hashtag or cue & _LEADS_TO_A_TOWN or word.role & BEGINNING:
            readings[:0] = _sounded(words, at, len(parts))
        for parts in readings:
            if meaning := names.meanings[parts, language, word.shape == CAPITALS]:
                if mentions:
                    cue = _shared_cue(mentions[-1], word, at, cue, particle)
                done = at + len(parts)
                mentions.append(Mention(at, done, meaning, cue, parts[0].isascii() and language in ("ru", "uk", "ar")))
                break
    return mentions
