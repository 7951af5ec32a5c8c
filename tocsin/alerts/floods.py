"""One text reworded by hundreds of accounts. A few of its variants differ enough to pass for separate voices."""

from collections.abc import Sequence

from tocsin.alerts.campaigns.bursts import Rule
from tocsin.alerts.campaigns.finder import find_campaigns
from tocsin.alerts.voices import Heard
from tocsin.records import Imprint
from tocsin.store.traces import Trace

_ACCOUNTS = 50
_POSTS_A_VOICE = 10
"""Witnesses write alike too, but they do not repeat each other this often."""


def without_floods(voices: list[Heard], posts: Sequence[Heard], window_h: int) -> list[Heard]:
    """The voices among a window's `posts`, with only the first of each flood."""
    if len(posts) < _ACCOUNTS:
        return voices
    flags = (post.flag for post in posts)
    traces = (Trace(flag.key, flag.time_ms, flag.author, flag.cell, Imprint(flag.sketch)) for flag in flags)
    counted, echoes = {post.flag.key for post in voices}, set()
    for campaign in find_campaigns(traces, Rule(_ACCOUNTS, 60 * window_h)):
        own = [post.key for post in campaign.posts if post.key in counted]
        if len(campaign.posts) >= _POSTS_A_VOICE * len(own):
            echoes.update(own[1:])
    return [post for post in voices if post.flag.key not in echoes]
