"""The records that flow from stage to stage. No repr shows a post's text or coordinates."""

from enum import StrEnum

from msgspec import Struct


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


class PlaceTag(Struct, frozen=True):
    """A place that the platform attached to a post."""

    name: str | None = None
    country: str | None = None
    box: tuple[float, float, float, float] | None = None
    """West, south, east, north."""


class Clues(Struct, frozen=True, gc=False):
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
