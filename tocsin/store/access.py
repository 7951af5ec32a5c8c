"""Tokens, browsers' sessions and the audit log. Their encoding belongs to `tocsin.web`, which gives only digests."""

from tocsin.store import keys
from tocsin.store.store import Store

_TOKENS = f"{keys.PREFIX}tokens"
_SESSION = f"{keys.PREFIX}session:"
_AUDIT = f"{keys.PREFIX}audit"


def has_tokens(store: Store) -> bool:
    return bool(store.call("EXISTS", _TOKENS))


def tokens(store: Store) -> dict[str, bytes]:
    return {digest.decode(): body for digest, body in store.call("HGETALL", _TOKENS).items()}


def token(store: Store, digest: str) -> bytes | None:
    body: bytes | None = store.call("HGET", _TOKENS, digest)
    return body


def save_token(store: Store, digest: str, body: bytes) -> None:
    store.call("HSET", _TOKENS, digest, body)


def open_session(store: Store, digest: str, token_digest: str, for_s: int) -> None:
    store.call("SET", _SESSION + digest, token_digest, "EX", for_s)


def session(store: Store, digest: str) -> str | None:
    """The digest of the token that opened it."""
    found = store.call("GET", _SESSION + digest)
    return found.decode() if found else None


def close_session(store: Store, digest: str) -> None:
    store.call("DEL", _SESSION + digest)


def append_audit(store: Store, body: bytes, keep_from_ms: int) -> None:
    store.call("XADD", _AUDIT, "MINID", keep_from_ms, "*", "body", body)


def audit(store: Store, before: str | None, limit: int) -> list[tuple[str, bytes]]:
    """The latest first, each with its cursor."""
    entries = store.call("XREVRANGE", _AUDIT, f"({before}" if before else "+", "-", "COUNT", limit)
    return [(at.decode(), fields[b"body"]) for at, fields in entries]
