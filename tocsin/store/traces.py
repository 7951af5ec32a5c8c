"""What each placed post leaves until its week is sealed. None of it is text."""

import msgspec
from msgspec import Struct

from tocsin.records import Basis, Imprint, ScoredPost
from tocsin.store.counts import SCALE


class Trace(Struct, frozen=True, gc=False, array_like=True):
    key: int
    time_ms: int
    author: int | None
    cell: int
    imprint: Imprint


class FlaggedTrace(Trace, frozen=True, gc=False, array_like=True):
    """It starts as a `Trace` does, so it can be read as one."""

    source: str
    wording: int
    basis: Basis
    millionths: list[int]
    """Its scores, in the order of its week's model."""


def pack(post: ScoredPost, flagged: bool) -> bytes:
    # What can be in neither an alert nor a campaign is kept only to be counted in its cell's share.
    needed = flagged or (post.author is not None and not post.imprint.repost)
    common = post.key, post.time_ms, post.author, post.cell, post.imprint if needed else Imprint()
    if not flagged:
        return msgspec.msgpack.encode(Trace(*common))
    millionths = [round(score * SCALE) for score in post.scores]
    return msgspec.msgpack.encode(FlaggedTrace(*common, post.source, post.wording, post.basis, millionths))


unpack_list = msgspec.msgpack.Decoder(list[Trace]).decode
unpack_flagged = msgspec.msgpack.Decoder(FlaggedTrace).decode
