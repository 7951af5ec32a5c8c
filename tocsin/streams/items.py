"""What a file or a live source gives, before names become hashes. None of it leaves the collecting process."""

from msgspec import Struct

from tocsin.records import Clues, Deletion, Post
from tocsin.streams.hashing import Hasher

TABLE = "table"
"""The source of a plain table's rows."""


class Entry(Struct, frozen=True, gc=False, kw_only=True):
    """A post as its source gave it."""

    source: str
    channel: str | None = None
    """What `id` is unique within, on a platform where it is not unique by itself."""
    id: str | None
    time_ms: int
    """0 if the file was opened without times."""
    author: str | None
    text: str
    clues: Clues
    row: int = 0
    alias: "Removal | None" = None
    """How its deletion may come, on a platform that deletes by another id than the one that identifies it."""
    repost: bool = False
    """Whether its source marks it as one. A text that starts with "RT @" needs no mark."""
    links: tuple[str, ...] = ()
    """Where its links lead, if the text shows them shortened or not at all."""

    def label(self) -> str:
        """What `locate` and `score` echo."""
        return self.id or str(self.row)

    def is_repost(self) -> bool:
        return self.repost or self.text.startswith("RT @")

    def post(self, hasher: Hasher) -> Post:
        author = hasher.author(self.source, self.author) if self.author else None
        if self.source == TABLE:
            # Not the id alone: two files numbered from 1 must not collide.
            # With no id and no author, only its place tells "Explosion heard" from the same words in another town.
            place = () if self.id or self.author else (self.clues.lat, self.clues.lon, self.clues.profile)
            key = hasher("row", self.id, self.time_ms, author, self.text.replace("\r\n", "\n"), *place)
        else:
            key = hasher("post", self.source, self.channel, self.id)
        alias = self.alias.deletion(hasher).key if self.alias else None
        return Post(key, self.source, self.time_ms, author, self.text, self.clues, alias, self.is_repost(), self.links)

    def __repr__(self) -> str:
        return f"Entry(source={self.source}, row={self.row})"


class Removal(Struct, frozen=True, gc=False, kw_only=True):
    """A platform's word that a post is gone or, with `author` in place of `id`, a whole account."""

    source: str
    channel: str | None = None
    id: str | None = None
    author: str | None = None

    def deletion(self, hasher: Hasher) -> Deletion:
        if self.author:
            return Deletion(hasher.author(self.source, self.author))
        return Deletion(hasher("post", self.source, self.channel, self.id))

    def __repr__(self) -> str:
        return f"Removal(source={self.source})"


class Skip(Struct, frozen=True, gc=False):
    """A sound record that is no post to count."""

    reason: str
    """One of a few fixed phrases."""


class BadPayload(Struct, frozen=True, gc=False):
    """Something a source gave that cannot be used."""

    reason: str
    """One of a few fixed phrases."""
    detail: str
    raw: str

    def __repr__(self) -> str:
        return f"BadPayload(reason={self.reason})"


Item = Entry | Removal | Skip
