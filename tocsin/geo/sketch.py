"""Cutting a post down to the words that can bear on its place.

Most posts name no town, and a sketch shows that without running any Python per word. The rest shrink to their names
and those names' neighbours, and "В Москве <ordinary word>" recurs so often that its reading is worth remembering.
"""

import re

from tocsin.geo import cues
from tocsin.geo.gazetteer import ADJECTIVE, BEGINNING, MAJOR, NAME, SEQUEL
from tocsin.geo.language import language_of
from tocsin.geo.lexicon import COMMON, GIVEN_NAME
from tocsin.geo.memo import Memo
from tocsin.geo.names import NEUTRAL_PROMINENCE, Meaning, Names
from tocsin.geo.spelling import fold, is_definite_noun
from tocsin.geo.words import CAPITALS, CASELESS, LOWER, PUNCTUATION, TITLE, Splitter, Word

# The marks are all white space, so a sketch splits into words like any other text.
TOWN, AREA, _HINT = "\n", "\t", "\v"
# A weak name is worth reading only beside the right neighbour: each pair of marks, once adjacent, makes a TOWN.
_OPENS, _CONTINUES = "\x1c", "\x1d"  # "Long Beach"
_LEADS, _FOLLOWS = "\x1e", "\x1f"  # "in Nice"
_WEAK, _QUALIFIES = "\x85", "\f"  # "Mobile, AL"
_PAIR = re.compile(
    f"{_OPENS}{_WEAK}?{_CONTINUES}|{_LEADS}{_OPENS}?{_CONTINUES}?{_FOLLOWS}|{_WEAK}{_CONTINUES}?{_FOLLOWS}?{_QUALIFIES}"
)
_Marks = tuple[str, str, str]
_KEPT = ("", " ", "")
# A carriage return follows each ordinary word that a post may be cut at.
_STAND_INS = {LOWER: "q\r", CASELESS: "ء\r", TITLE: "Qq ", CAPITALS: "QQ "}
_BETWEEN_ORDINARY = re.compile("\r[^\n\t\v]*\r")
_LINK = re.compile(r"http\S*")
_EDGES = ',.:;!?…"«»“”()،؟'
_LEADING_CUES = cues.AT | cues.TOWN | cues.BEARING | cues.ACT
_HOPELESS, _WELL_KNOWN = -1.3, -0.3


def _promise(meaning: Meaning) -> float:
    """Roughly the score of a name with nothing around it."""
    town = meaning.towns[0]
    other_sense = meaning.senses & (COMMON | GIVEN_NAME) and meaning.zipf > 3.5
    return town.prominence - NEUTRAL_PROMINENCE - 1.3 * meaning.excess(town) - 1.5 * bool(other_sense)


def _ordinary(word: Word) -> str:
    """All that the rules can tell about a word that is neither a name nor a cue."""
    return "الءء\r" if is_definite_noun(word.key) else _STAND_INS.get(word.shape) or word.key + " "


def trim(sketch: str) -> str:
    """Drop whatever an ordinary word separates from every name."""
    return _BETWEEN_ORDINARY.sub("\r", f"q\r. {sketch}. \r")


class Sketcher:
    def __init__(self, names: Names, splitter: Splitter) -> None:
        self._names = names
        self._splitter = splitter
        self._stand_ins = Memo(self._stand_in, 500_000)

    def sketch(self, text: str) -> str:
        """Without a TOWN mark it names no town, and without an AREA mark no area."""
        return _PAIR.sub(TOWN, "".join(map(self._stand_ins.__getitem__, _LINK.sub(" . ", text).split())))

    def _stand_in(self, chunk: str) -> str:
        if chunk[0] == "@":
            return ". "
        if chunk.isalpha():
            if chunk.islower() and (key := fold(chunk)) not in cues.CUES and not self._names.role(key):
                return _STAND_INS[LOWER]
        elif (core := chunk.strip(_EDGES)).isalpha() and len(core) > 2:
            # Punctuation multiplies the vocabulary, and changes nothing about the word inside it.
            bare = self._stand_ins[core]
            if core in bare:
                return bare.replace(core, chunk)
            before, _, after = chunk.partition(core)
            return f"{before} {bare}{after} "
        words = self._splitter.chunk(chunk)
        if len(words) == 1:
            if not (mark := self._marks(words[0])):
                return _ordinary(words[0])
            front, on, back = mark
            return front + chunk + on + back
        marks = [self._marks(word) for word in words]
        if not any(marks):
            return "".join(map(_ordinary, words))
        front = next(filter(None, marks))[0] if words[0].shape == PUNCTUATION else (marks[0] or _KEPT)[0]
        back = next(filter(None, reversed(marks)))[2] if words[-1].shape == PUNCTUATION else (marks[-1] or _KEPT)[2]
        # Marks inside a chunk, as in "Aix-en-Provence", pair up here.
        inner = "".join(["".join(mark or _KEPT) for mark in marks])
        paired = TOWN in inner or _PAIR.search(inner)
        return front + chunk + (TOWN if paired else AREA if AREA in inner else _HINT if _HINT in inner else " ") + back

    def _marks(self, word: Word) -> _Marks | None:
        """What goes before, on and after a word; None for an ordinary one."""
        if word.shape == PUNCTUATION:
            return None
        if word.cue & ~cues.SAYS and word.shape != CAPITALS:
            leads = word.cue & _LEADING_CUES or (word.cue == cues.LINK and word.key != "the")
            opens = word.role & BEGINNING and word.shape != LOWER
            continues = word.cue & (cues.AREA | cues.LINK | cues.TOWN)
            return _CONTINUES * bool(continues), " ", _LEADS * bool(leads) + _OPENS * bool(opens)
        plain = word.shape == LOWER and not word.hashtag
        if plain and not word.role & (MAJOR | NAME):
            return _KEPT if word.cue or (word.role & SEQUEL and len(word.key) < 3) else None
        traits = self._names.lexicon.traits(word.key)
        rare = not traits
        if plain and not (word.role & MAJOR or rare):
            return _KEPT if word.cue or len(word.key) < 3 else None
        follows = rare and not plain  # An unknown word may sound like a town.
        opens = weak = qualifies = False
        on = " "
        for key, role, _ in word.starts:
            opens |= bool(role & BEGINNING)
            if not role & NAME:
                continue
            meaning = self._names.meanings[(key,), language_of(key, ""), word.shape == CAPITALS]
            if meaning and meaning.areas:
                area = meaning.areas[0]
                named = meaning.passes_for(area) and not area.form & ADJECTIVE
                on = on if on == TOWN else AREA if named and meaning.is_area and not plain else _HINT
                qualifies = not area.form & ADJECTIVE
                opens |= bool(area.form & ADJECTIVE and area.place.province)
            if meaning and meaning.towns:
                if not meaning.is_area and _promise(meaning) > (_WELL_KNOWN if plain else _HOPELESS):
                    on = TOWN
                elif not plain:
                    weak, follows = True, not meaning.is_area or meaning.towns[0].place.capital
        front = _CONTINUES * bool(word.role & SEQUEL) + _FOLLOWS * follows + _QUALIFIES * qualifies
        back = _OPENS * opens + _WEAK * weak
        if front or back or on != " " or word.cue or traits & GIVEN_NAME:
            return front, on, back
        return None
