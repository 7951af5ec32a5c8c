"""Reaching a Redis server, and saying plainly why not."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import redis
from redis.backoff import ExponentialBackoff
from redis.retry import Retry

from tocsin.errors import StoreError, UnavailableError


@contextmanager
def reaching(place: str) -> Iterator[None]:
    """Turn the client's errors into one message."""
    try:
        yield
    except redis.AuthenticationError:
        raise StoreError(
            f"{place} refused the login. Put the password in the URL: redis://:PASSWORD@host:6379."
        ) from None
    except (redis.ConnectionError, redis.TimeoutError) as error:
        raise UnavailableError(
            f"{place} is unreachable ({str(error).rstrip('.')}). Check that the server is running and, if it is set, "
            "that TOCSIN_REDIS points at it."
        ) from None
    except redis.OutOfMemoryError:
        raise UnavailableError(f"{place} is out of memory. Raise its maxmemory.") from None
    except redis.RedisError as error:
        passing = isinstance(error, redis.ReadOnlyError) or str(error).startswith(("MISCONF", "BUSY ", "NOREPLICAS"))
        raise (UnavailableError if passing else StoreError)(
            f"{place} refused a command ({error}). It must be a writable Redis 6.2+ or Valkey with free disk space."
        ) from None


def describe(url: str) -> str:
    """The server's address, without the password that the URL may hold."""
    parts = urlsplit(url)
    return f"Redis at {parts.scheme}://{(parts.netloc + parts.path).rpartition('@')[2]}"


def connect(url: str) -> redis.Redis:
    # Every write is idempotent, so a command whose answer was lost can be sent again.
    retry = Retry(ExponentialBackoff(cap=1, base=0.05), retries=3, supported_errors=(redis.ConnectionError,))
    try:
        client = redis.Redis.from_url(url, socket_connect_timeout=5, socket_timeout=30, retry=retry, protocol=2)
        client.connection_pool.connection_class(**client.connection_pool.connection_kwargs)  # checks the options
    except (ValueError, TypeError):
        raise StoreError(
            "TOCSIN_REDIS is not a Redis URL. Write it like redis://localhost:6379/0, percent-encoding any password."
        ) from None
    return client


def wait_until_loaded(client: redis.Redis) -> None:
    while info(client, "persistence")["loading"]:
        time.sleep(0.02)


def info(client: redis.Redis, section: str) -> dict[str, Any]:
    answer: Any = client.info(section)
    return dict(answer)


def require_durable(client: redis.Redis, place: str) -> None:
    """An evicted id would count its post twice, and a lost write would be a silent gap."""
    if (policy := info(client, "memory")["maxmemory_policy"]) != "noeviction":
        raise StoreError(f"{place} may evict data (its policy is {policy}). Set maxmemory-policy noeviction.")
    if not info(client, "persistence")["aof_enabled"]:
        raise StoreError(f"{place} is not persistent: a restart would lose recent posts. Set appendonly yes.")
