"""The only post text in the store."""

from msgspec import Struct

from tocsin.records import Basis

KEEP_S = 30 * 86_400
"""From arrival."""
TOMBSTONE_S = 7 * 86_400
"""Longer than a post can trail its deletion: 72 hours in a topic, and 72 more as a dead letter."""


class Evidence(Struct, frozen=True):
    time_ms: int
    source: str
    author: int | None
    basis: Basis
    scores: dict[str, float]
    text: str

    def __repr__(self) -> str:
        return f"Evidence(time_ms={self.time_ms})"
