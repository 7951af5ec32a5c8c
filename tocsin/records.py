"""The records that flow from stage to stage. No repr shows a post's text or coordinates."""

from collections.abc import Sequence
from enum import StrEnum
from itertools import compress

from msgspec import Struct

SCORE_DIGITS = 6
"""Scores have this many decimals, so that the store can add them up as whole numbers."""
SKETCH_SLOTS = 48


class Basis(StrEnum):
    """What a location was taken from."""

    TEXT = "text"
    GPS = "gps"
    TAG = "tag"
    PROFILE = "profile"
    HOME = "home"


class Unplaced(StrEnum):
    """Why a post has no cell."""

    UNKNOWN = "unplaced"
    TOO_COARSE = "too coarse"
    OUTSIDE = "outside the area"


class Outcome(StrEnum):
    """What else can become of a post, beside the reasons in `Unplaced`."""

    COUNTED = "counted"
    DUPLICATE = "duplicate"
    SEALED = "sealed week"
    OTHER_MODEL = "week of another model"
    DEAD = "dead letter"


class PlaceTag(Struct, frozen=True):
    """A place that the platform attached to a post."""

    name: str | None = None
    country: str | None = None
    box: tuple[float, float, float, float] | None = None
    """West, south, east, north."""


class Clues(Struct, frozen=True, gc=False, array_like=True):
    """What says where a post is, beside its text."""

    lat: float | None = None
    lon: float | None = None
    tag: PlaceTag | None = None
    profile: str | None = None
    home: str | None = None
    """The place that the operator configured for the post's channel."""
    lang: str | None = None
    """As the source gives it: a code or an English name, and often wrong."""

    def __repr__(self) -> str:
        return "Clues(...)"


class Location(Struct, frozen=True, gc=False):
    """A point precise enough for a grid cell."""

    lat: float
    lon: float
    basis: Basis
    place: str | None = None
    country: str | None = None
    """ISO 3166-1 alpha-2."""

    def __repr__(self) -> str:
        return f"Location(basis={self.basis.value})"


class Device(StrEnum):
    """Where to score."""

    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"
    CPU_FP32 = "cpu-fp32"


class ModelInfo(Struct, frozen=True):
    """Which model gave a score."""

    name: str
    digest: str
    """Of its weights, thresholds and text cleaning. It is the same on every machine and back end."""
    thresholds: dict[str, float]
    """By signal, in the order of the scores."""
    classes: tuple[str, ...] = ()
    """The signals that are one class among several, such as a mood. Most posts are in one, so they keep no evidence."""

    def flags(self, scores: Sequence[float]) -> list[bool]:
        return [score >= threshold for score, threshold in zip(scores, self.thresholds.values(), strict=True)]

    def alarms(self, scores: Sequence[float]) -> tuple[str, ...]:
        """The flagged signals that are no class."""
        return tuple(signal for signal in compress(self.thresholds, self.flags(scores)) if signal not in self.classes)

    def is_evidence(self, scores: Sequence[float]) -> bool:
        return bool(self.alarms(scores))

    def __str__(self) -> str:
        return f"{self.name} ({self.digest})"


class Post(Struct, frozen=True, gc=False, array_like=True):
    """A post as collected. Its author is already a pseudonym."""

    key: int
    """Its identity: the same post always has the same key."""
    source: str
    time_ms: int
    author: int | None
    text: str
    clues: Clues
    alias: int | None = None
    """A second key under which its deletion may come."""
    repost: bool = False
    """Whether it passes on another's post and adds nothing: a retweet, a boost or a forward."""
    links: tuple[str, ...] = ()
    """Where its links lead, if the text shows them shortened or not at all."""

    def __repr__(self) -> str:
        return f"Post(key={self.key})"


class PlacedPost(Struct, frozen=True, gc=False, array_like=True):
    """A post in a grid cell, without its exact coordinates."""

    key: int
    source: str
    time_ms: int
    author: int | None
    text: str
    cell: int
    basis: Basis
    alias: int | None = None
    repost: bool = False
    links: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"PlacedPost(key={self.key})"


class UnplacedPost(Struct, frozen=True, gc=False, array_like=True):
    """All that is kept of a post with no cell: enough to show that its feed was alive."""

    key: int
    source: str
    time_ms: int
    reason: Unplaced
    cell: int | None = None
    """Where a post outside the area of interest was, so that its cell does not pass for calm."""


class Imprint(Struct, frozen=True, gc=False, array_like=True):
    """Keyed hashes of a post's content, by which its copies are found."""

    sketch: bytes = b""
    """Four bytes for each slot of a MinHash, then a byte for the number of features. Empty for a text with no words."""
    links: tuple[int, ...] = ()
    hashtags: tuple[int, ...] = ()
    """Of their sequence, and of the same without its first or its last, where enough remain."""
    repost: bool = False


class ScoredPost(Struct, frozen=True, gc=False, array_like=True):
    """A placed post with its scores. Unless it is flagged, only hashes of its text are left."""

    key: int
    source: str
    time_ms: int
    author: int | None
    wording: int
    """The same for posts that differ only in links, mentions, case or punctuation."""
    cell: int
    basis: Basis
    scores: tuple[float, ...]
    evidence: str | None = None
    alias: int | None = None
    imprint: Imprint = Imprint()

    def __repr__(self) -> str:
        return f"ScoredPost(key={self.key})"


class Deletion(Struct, frozen=True, gc=False, array_like=True):
    """A platform's word that something is gone."""

    key: int
    """A post's key, or an author's pseudonym for all of their posts."""


class Batch(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """What travels between stages, in one process or as one Kafka record. Each stage moves posts one list on.

    Unplaced posts wait for the scorer with the rest, so that an hour is not marked as covered ahead of its reports.
    """

    key_fingerprint: str
    collected_ms: int
    replayed: bool = False
    covers_from_ms: int = 0
    """Earlier posts count, but are no sign that their hour was watched: a poster may backdate them."""
    receipt: tuple[str, int] | None = None
    """The replay that waits for this batch, and the batch's number in it."""
    cell_deg: float | None = None
    model: ModelInfo | None = None

    posts: list[Post] = []
    placed: list[PlacedPost] = []
    scored: list[ScoredPost] = []
    unplaced: list[UnplacedPost] = []
    deletions: list[Deletion] = []
    dead: int = 0
    """How many of its posts went to dead letters on the way."""
