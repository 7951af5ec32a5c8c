"""HTTP for the collectors that speak it themselves."""

from collections.abc import Iterator
from contextlib import contextmanager

import httpx

from tocsin.streams.collectors.failures import network_failure
from tocsin.streams.collectors.settings import Server


@contextmanager
def web_client(server: Server, timeout_s: float) -> Iterator[httpx.Client]:
    """It follows no redirect, and reaches loopback through no proxy, so a token goes to the named server alone."""
    try:
        with httpx.Client(timeout=timeout_s, trust_env=not server.is_loopback, follow_redirects=False) as client:
            yield client
    except httpx.HTTPError as error:
        raise network_failure(error) from None
