"""Finding the names in a post."""

from collections import Counter

from msgspec import Struct

from tocsin.geo.names import Meaning, Names
from tocsin.geo.words import CAPITALS, PUNCTUATION, Word

_LONGEST_NAME = 6
# The first code point of each script, and its languages with the likeliest first.
_SCRIPTS = (
    ("\uac00", ("ko",)), ("\u3400", ("zh", "ja")), ("\u3040", ("ja",)), ("\u0a00", ()), ("\u0980", ("bn",)),
    ("\u0900", ("hi",)), ("\u0600", ("ar", "fa", "ur")), ("\u0590", ("he",)), ("\u0400", ("ru", "uk", "bg")),
    ("\u0370", ("el",)),
)  # fmt: skip
_LATIN = ("en", "es", "fr", "pt", "de", "it", "nl", "pl", "tr", "id", "fil", "sv", "ro", "cs", "vi")


class Mention(Struct, gc=False):
    start: int
    stop: int
    key: str
    particle: int
    language: str
    meaning: Meaning


def _language(key: str, votes: list[str], stated: str | None) -> str:
    """The language of a name, among those of its script: what the post's words say, else what its source says."""
    spoken = next((spoken for first, spoken in _SCRIPTS if key >= first), _LATIN)
    votes = [vote for vote in (*votes, stated or "") if vote in spoken]
    if not votes:
        return spoken[0] if spoken else "en"
    return votes[0] if len(set(votes)) == 1 else max(spoken, key=Counter(votes).__getitem__)


def find_mentions(words: list[Word], names: Names, stated_language: str | None) -> list[Mention]:
    """The longest name at each position, from left to right."""
    mentions = []
    votes = [word.language for word in words if word.language]
    done = 0
    for at, word in enumerate(words):
        if not word.starts or at < done:
            continue
        found = None
        for start in word.starts:
            key, named, continues, stop = start.key, start.named, start.continues, at + 1
            while True:
                if named and stop > done:
                    found, done = (key, start.particle), stop
                if not continues or words[stop].shape == PUNCTUATION or stop - at == _LONGEST_NAME:
                    break
                key += words[stop].key
                stop += 1
                named, continues = names.find(key)
        if found:
            language = _language(found[0], votes, stated_language)
            if meaning := names.meanings[found[0], language, word.shape == CAPITALS]:
                mentions.append(Mention(at, done, *found, language, meaning))
    return mentions
