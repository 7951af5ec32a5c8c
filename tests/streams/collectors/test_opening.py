"""Opening a collector connects to nothing."""

import pytest

from tocsin.errors import InputError
from tocsin.streams.collectors import open_collector
from tocsin.tables import ReadOptions

TOKENS = {"x": "TOCSIN_X_BEARER_TOKEN", "mastodon": "TOCSIN_MASTODON_TOKEN", "telegram": "TOCSIN_TELEGRAM_TOKEN"}


@pytest.mark.parametrize("source", TOKENS)
def test_tokens(source, monkeypatch):
    with pytest.raises(InputError, match=f"{TOKENS[source]} is not set"):
        open_collector(source, "http://127.0.0.1:1", ReadOptions())
    monkeypatch.setenv(TOKENS[source], "1:secret")
    collector = open_collector(source, "http://127.0.0.1:1/", ReadOptions())
    assert collector.source == source
    assert collector.name.startswith(f"{source}:127.0.0.1:1")
    with pytest.raises(InputError, match="clear text"):
        open_collector(source, "http://service.invalid", ReadOptions())
    monkeypatch.setenv(TOKENS[source], "Bearer secret")
    with pytest.raises(InputError, match="holds a space") as caught:
        open_collector(source, "http://127.0.0.1:1", ReadOptions())
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    "url", ["localhost", "http://localhost", "ws://", "ws://localhost:x", "ws://a:secret@localhost"]
)
def test_a_bad_url_is_refused_and_not_quoted(url):
    with pytest.raises(InputError, match="must look like wss://host") as caught:
        open_collector("bluesky", url, ReadOptions())
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [("fax", None, "Choose from x"), ("file", None, "Name the file"), ("file", ".", "not a regular file")],
)
def test_bad_arguments(source, target, message):
    with pytest.raises(InputError, match=message):
        open_collector(source, target, ReadOptions())
