"""The words of a batch of texts: which are cues, and which could start the name of a place."""

from collections.abc import Sequence

import numpy as np

from tocsin.geo import cues
from tocsin.geo.affixes import Affixes
from tocsin.geo.columns import Array, Columns, has, rows_where, spread
from tocsin.geo.gazetteer import BEGINNING, NAME
from tocsin.geo.keys import KeyTable, Letters, joined, keys_of
from tocsin.geo.language import AR, HE, script_of
from tocsin.geo.lexicon import RARE_ZIPF
from tocsin.geo.names import Names
from tocsin.geo.sound import ARTICLES
from tocsin.geo.tokens import AMPERSAND, CAPITALS, CASELESS, Tokens, tokenise

# What Arabic and Hebrew attach to a word: بحلب is ب and حلب. Each has its cue, and the letters that it swallows.
_PREPOSITIONS = {
    "و": [("ب", cues.AT, ""), ("ل", cues.TOWARDS, ""), ("لل", cues.TOWARDS, "ال"), ("لل", cues.TOWARDS, "الل")],
    "ו": [("ב", cues.AT, ""), ("ל", cues.TOWARDS, ""), ("מ", 0, "")],
}
_WAYS = [
    way
    for conjunction, prepositions in _PREPOSITIONS.items()
    for way in [
        (conjunction, cues.AND, ""),
        *((before + front, cue, lost) for before in ("", conjunction) for front, cue, lost in prepositions),
    ]
]
_FRONTS, _LOST = (Affixes(*(str(way[part]) for way in _WAYS)) for part in (0, 2))
_PARTICLES = np.array([cue for _, cue, _ in _WAYS])
WHOLE = -1


class Words(Tokens):
    key: Array
    length: Array
    punctuation: Array
    cue: Array
    topic: Array
    article: Array
    role: Array
    """What the gazetteer says of the key."""


class Stems(Columns):
    """Words, whole or without what is attached in front."""

    at: Array
    key: Array
    length: Array
    role: Array
    particle: Array
    """The cue of what was attached."""
    way: Array
    """How it was detached, unless it is `WHOLE`."""


_KNOWN = sorted({*ARTICLES, *cues.CUES, *cues.TOPICS})
_CUES = KeyTable.of(
    keys_of(_KNOWN),
    cue=np.array([cues.CUES.get(word, 0) for word in _KNOWN], np.int32),
    topic=np.array([cues.TOPICS.get(word, 0) for word in _KNOWN], np.uint8),
    article=np.array([word in ARTICLES for word in _KNOWN]),
)


class Page:
    """A batch of texts, laid end to end."""

    def __init__(self, texts: Sequence[str], stated: Sequence[str | None], names: Names) -> None:
        lexicon = names.lexicon
        tokens, self.letters, self.written = tokenise(
            texts, lambda keys: (names.roles(keys) > 0) | (lexicon.peak(keys) > 0)
        )
        keys = self.letters.keys(tokens.start, tokens.stop)
        scripts = script_of(self.letters.codes.take(tokens.start))
        self.size = len(texts)
        self.languages = lexicon.guess_languages(tokens, keys, scripts, self.written, stated)
        self.words = _look_up(tokens, keys, names)
        abjad = rows_where((scripts == AR) | (scripts == HE))
        self.detached = [_detach(self.words, abjad, self.letters, names)] if len(abjad) else []

    def spell(self, stems: Stems, sizes: Array) -> list[str]:
        """Runs of so many words from each stem, folded."""
        run, at = spread(stems.at, sizes)
        words, later = self.words[at], at - stems.at[run]
        attached = np.where((later == 0) & (stems.way[run] != WHOLE), _FRONTS.lengths[stems.way[run]], 0)
        runs = self.letters.spell(words.start + attached, words.stop, ends_line=later == sizes[run] - 1)
        for row in rows_where((stems.way != WHOLE) & (_LOST.lengths[stems.way] > 0)):
            runs[row] = _WAYS[stems.way[row]][2] + runs[row]
        return runs


def _look_up(tokens: Tokens, keys: Array, names: Names) -> Words:
    rows, plain = _CUES.rows(keys), tokens.shape != CAPITALS
    cue, topic, article = (_CUES.columns[column].take(rows) for column in ("cue", "topic", "article"))
    cue[article & plain & (cue == 0)] = cues.LINK
    cue[tokens.shape == AMPERSAND] = cues.AND
    role = names.roles(keys)
    length, punctuation = tokens.stop - tokens.start, tokens.shape < CASELESS
    # A cue or a single letter may begin a name, but is none by itself.
    role &= ~(np.uint8(NAME) * (((cue > 0) & plain) | (length < 2)))
    return Words(
        **vars(tokens),
        key=keys,
        length=length,
        punctuation=punctuation,
        cue=cue,
        topic=topic,
        article=article,
        role=role,
    )


def _detach(words: Words, abjad: Array, letters: Letters, names: Names) -> Stems:
    """The names behind particles. A cue behind one becomes the cue of the whole word."""
    at = abjad[(words.cue[abjad] == 0) & (words.length[abjad] > 2)]
    way, which = _FRONTS.beginnings(words[at], letters)
    word, cut, restored = words[at := at[which]], _FRONTS.lengths[way], _LOST.lengths[way]
    key = joined(_LOST.keys[way], restored, letters.keys(word.start + cut, word.stop))
    length = word.length - cut + restored
    rows = _CUES.rows(key * (length > 1))
    cue, role = _CUES.columns["cue"][rows], names.roles(key) * (length > 1)
    # A name is rarer with a particle than without: بحلب is "in Aleppo", but باب is a door and not "in Ibb".
    named = rows_where(has(role, NAME))
    whole, bare = names.lexicon.peak(word.key[named]), names.lexicon.peak(key[named])
    role[named[(length[named] < 3) | (whole >= np.maximum(bare - 0.2, RARE_ZIPF))]] &= BEGINNING
    np.bitwise_or.at(words.cue, at, cue)
    np.bitwise_or.at(words.topic, at, _CUES.columns["topic"][rows])
    # How a verb begins whose subject is a city or a state.
    verbs = abjad[letters.codes[words.start[abjad]] == ord("ت")]
    words.cue[verbs[~has(words.cue[verbs], ~cues.PARTY) & ~has(words.role[verbs], NAME)]] |= cues.SAYS
    stems = Stems(at=at, key=key, length=length, role=role, particle=_PARTICLES[way], way=way)
    return stems[rows_where(has(role, NAME | BEGINNING) & (cue == 0))]
