"""A campaign as people are shown it: with pseudonyms for its accounts, and no handle in its sample."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from tocsin.alerts.campaigns.finder import Campaign
from tocsin.alerts.campaigns.matching import Shared
from tocsin.store.traces import Trace

SAMPLE_CHARS = 280

_HANDLE = re.compile(r"(?:(?<![\w.+-])[A-Za-z0-9._+-]{1,64})?[@＠]\w(?:[\w.@-]*\w)?")
# On these sites the address of a post or a page names its account.
_ACCOUNT_LINK = re.compile(
    r"\b((?:twitter|x|facebook|fb|instagram|vk|tiktok|youtube|weibo|reddit|linkedin)\.com|(?:t|telegram|wa)\.me"
    r"|bsky\.app|ok\.ru|threads\.(?:net|com)|[\w-]{1,63}(?=/(?:users?|profile|u)/))/\S+",
    re.IGNORECASE | re.ASCII,
)

T = TypeVar("T", bound=Trace)


@dataclass(frozen=True)
class Summary:
    start_ms: int
    end_ms: int
    accounts: list[str]
    """Pseudonyms."""
    posts: int
    shared: list[Shared]
    cells: dict[int, int]
    """Its placed posts, by cell, the fullest first."""
    sample: str | None
    post_ids: list[str] | None = None
    """A file's own. The store has none."""

    def __repr__(self) -> str:
        return f"Summary(start_ms={self.start_ms}, posts={self.posts})"


def masked(text: str, limit: int = SAMPLE_CHARS) -> str:
    """On one line, without what names an account."""
    line = " ".join(_HANDLE.sub("@…", _ACCOUNT_LINK.sub(r"\1/…", text)).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def summarise(
    campaign: Campaign[T],
    cells: Iterable[int],
    texts_of: Callable[[Sequence[T]], Mapping[int, str]],
    post_ids: list[str] | None = None,
) -> Summary:
    """`texts_of` gives the texts that are kept, by key. The sample is the commonest wording."""
    posts = campaign.posts
    copies = Counter(post.imprint.sketch for post in posts)
    texts = texts_of(posts)
    ranked = [(-copies[post.imprint.sketch], post.time_ms, texts[post.key]) for post in posts if post.key in texts]
    return Summary(
        start_ms=posts[0].time_ms,
        end_ms=posts[-1].time_ms,
        accounts=sorted({f"{post.author % 2**64:016x}" for post in posts if post.author is not None}),
        posts=len(posts),
        shared=campaign.shared,
        cells=dict(Counter(sorted(cells)).most_common()),
        sample=masked(min(ranked)[-1]) if ranked else None,
        post_ids=post_ids,
    )


def in_order(summaries: Iterable[Summary]) -> list[Summary]:
    def order(one: Summary) -> tuple[object, ...]:
        return (
            one.start_ms,
            one.end_ms,
            one.posts,
            len(one.accounts),
            one.sample or "",
            [*one.cells.items()],
            one.shared,
        )

    return sorted(summaries, key=order)
