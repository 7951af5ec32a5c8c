"""Flagged posts by the hour, as the detector reads them."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from tocsin.records import Basis, ModelInfo
from tocsin.store import keys, traces
from tocsin.store.counts import SCALE
from tocsin.store.store import Store
from tocsin.weeks import HOUR_MS, week_of_hour


class Flag(Struct, frozen=True, gc=False):
    """A post that is flagged for at least one signal that is no class.

    A sealed week keeps only cell, author, wording and signals. There the key is 0, the time is the hour's start, and
    each signal's threshold stands for its score.
    """

    key: int
    time_ms: int
    cell: int
    author: int | None
    wording: int
    signals: tuple[str, ...]
    scores: dict[str, float]
    sketch: bytes = b""
    repost: bool = False
    source: str = ""
    basis: Basis | None = None

    @property
    def order(self) -> tuple[object, ...]:
        """By time, and then by what no hash key changes. Posts that tie have, as far as can be told, one text."""
        clearest = [(signal, -score) for signal, score in self.scores.items()]
        return self.time_ms, self.cell, self.repost, clearest, self.sketch[-1:], self.source, self.basis or ""


def flag_counts(store: Store, weeks: Iterable[str]) -> dict[int, int]:
    """How many flagged posts each hour has, if any. A count only grows, so a change means new posts."""
    stored = store.call_each(("HGETALL", keys.flag_counts(week)) for week in weeks)
    return dict(sorted((int(hour), int(count)) for week in stored for hour, count in week.items()))


def _whole(packed: bytes, model: ModelInfo) -> Flag:
    post = traces.unpack_flagged(packed)
    scores = {signal: score / SCALE for signal, score in zip(model.thresholds, post.millionths, strict=True)}
    signals = model.alarms([*scores.values()])
    content = post.imprint.sketch, post.imprint.repost, post.source, post.basis
    return Flag(post.key, post.time_ms, post.cell, post.author, post.wording, signals, scores, *content)


def _remnants(store: Store, hour: int, model: ModelInfo) -> list[Flag]:
    found = defaultdict(set)
    for flag in store.call("SMEMBERS", keys.hour_flags(hour)):
        cell, voice, wording, signal = flag.decode().split(":", 3)
        found[int(cell), int(voice), int(wording)].add(signal)
    flags = []
    for (cell, voice, wording), signals in sorted(found.items()):
        scores = {signal: threshold for signal, threshold in model.thresholds.items() if signal in signals}
        flags.append(Flag(0, hour * HOUR_MS, cell, None if voice == wording else voice, wording, tuple(scores), scores))
    return flags


def flagged(store: Store, hours: Iterable[int]) -> dict[int, list[Flag]]:
    """For each of the hours that has any, in order of time. Ask for a few weeks at a time."""
    hours = list(hours)
    stored = store.call_each(("SMEMBERS", keys.flagged_traces(hour)) for hour in hours)
    # Read after the posts, so that a week which is begun or sealed meanwhile is known to be.
    models, sealed = store.weeks(), store.sealed()
    found = {}
    for hour, members in zip(hours, stored, strict=True):
        week = week_of_hour(hour)
        if members:
            posts = [_whole(packed, models[week]) for packed in members]
            found[hour] = sorted(posts, key=lambda post: (post.order, post.key))
        elif week in sealed and (remnants := _remnants(store, hour, models[week])):
            found[hour] = sorted(remnants, key=lambda post: post.order)
    return found
