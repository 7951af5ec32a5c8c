"""Live sources."""

from pathlib import Path

from tocsin.errors import InputError
from tocsin.streams.collectors.base import Collector
from tocsin.tables import ReadOptions

SOURCES = ("x", "bluesky", "mastodon", "telegram", "file")


def open_collector(source: str, target: str | None, options: ReadOptions) -> Collector:
    """`target` is the path to follow, or a server's URL in place of the setting. Nothing is connected yet."""
    match source:
        case "file":
            from tocsin.streams.collectors.file import FileCollector

            if not target:
                raise InputError("Name the file to follow, as in `tocsin collect file feed.jsonl`.")
            return FileCollector(Path(target), options)
        case "x":
            from tocsin.streams.collectors.x import XCollector

            return XCollector(target)
        case "bluesky":
            from tocsin.streams.collectors.bluesky import BlueskyCollector

            return BlueskyCollector(target)
        case "mastodon":
            from tocsin.streams.collectors.mastodon import MastodonCollector

            return MastodonCollector(target)
        case "telegram":
            from tocsin.streams.collectors.telegram import TelegramCollector

            return TelegramCollector(target)
    raise InputError(f'There is no source "{source}". Choose from {", ".join(SOURCES)}.')
