import threading

import pytest

from tocsin.streams.collectors import inbox as module
from tocsin.streams.collectors.base import BadPayload, Chunk
from tocsin.streams.collectors.inbox import Inbox
from tocsin.streams.items import Skip


def test_a_slow_consumer_gets_full_chunks_each_with_its_last_cursor():
    inbox = Inbox()
    for number in range(1, 2501):
        inbox.put(Chunk([Skip("a")], [], str(number)))
    inbox.fail(KeyError())
    chunks = [inbox.take(0) for _ in range(3)]
    assert [(len(chunk.items), chunk.cursor) for chunk in chunks] == [(1000, "1000"), (1000, "2000"), (500, "2500")]
    with pytest.raises(KeyError):
        inbox.take(0)


def test_a_full_inbox_holds_the_connection_back(monkeypatch):
    monkeypatch.setattr(module, "_CAPACITY_CHARS", 50_000)
    inbox, chunk = Inbox(), Chunk([], [BadPayload("a", "", "b" * 10_000)], None)
    threading.Thread(target=lambda: [inbox.put(chunk) for _ in range(12)], daemon=True).start()
    sizes = []
    while sum(sizes) < 12:
        sizes.append(len(inbox.take(10).bad))
    assert max(sizes) <= 5
