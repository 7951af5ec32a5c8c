"""Tokens, and the sessions that browsers get for them. The store has only their digests."""

import hashlib
import hmac
import re
import secrets
from dataclasses import dataclass

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tocsin.errors import InputError
from tocsin.settings import Settings, is_loopback
from tocsin.store import access
from tocsin.store.store import Store
from tocsin.web import audit
from tocsin.web.access import LOCAL, Caller, Right, Role
from tocsin.web.errors import UnknownCallerError
from tocsin.weeks import HOUR_MS, now_ms

SESSION_S = 30 * 86_400
_NAME = re.compile(r"\w[\w .@-]{0,63}")
_CONFIGURED = "TOCSIN_ADMIN_TOKEN"


class Token(Struct, frozen=True):
    name: str
    role: Role
    created_ms: int
    expires_ms: int | None = None
    revoked_ms: int | None = None
    """A revoked token is kept, so that revoking the last one does not open the server again."""

    @property
    def state(self) -> str:
        expired = self.expires_ms is not None and self.expires_ms <= now_ms()
        return "revoked" if self.revoked_ms else "expired" if expired else "active"


def digest(secret: str) -> str:
    """A secret of 256 random bits needs neither salt nor a slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _stored(store: Store) -> dict[str, Token]:
    return {key: msgspec.json.decode(body, type=Token) for key, body in access.tokens(store).items()}


def listed(store: Store) -> list[Token]:
    return sorted(_stored(store).values(), key=lambda token: token.created_ms)


def create(store: Store, by: Caller, name: str, role: Role, days: int | None = None) -> str:
    """Only this result holds the token."""
    if not _NAME.fullmatch(name) or name in (LOCAL.name, _CONFIGURED):
        raise InputError(f'"{name}" cannot name a token. Choose another, of up to 64 letters, digits and . @ _ -.')
    if any(token.name == name and token.state == "active" for token in listed(store)):
        raise InputError(f'There is already a token named "{name}". Choose another name, or revoke that one first.')
    secret, now = f"tocsin_{secrets.token_urlsafe(32)}", now_ms()
    audit.record(store, by, audit.Action.CREATE_TOKEN, name, role)
    token = Token(name, role, now, now + days * 24 * HOUR_MS if days else None)
    access.save_token(store, digest(secret), msgspec.json.encode(token))
    return secret


def revoke(store: Store, by: Caller, name: str) -> None:
    found = {key: token for key, token in _stored(store).items() if token.name == name and not token.revoked_ms}
    if not found:
        raise InputError(f'There is no token named "{name}" to revoke. See `tocsin tokens list`.')
    for key, token in found.items():
        access.save_token(store, key, msgspec.json.encode(replace(token, revoked_ms=now_ms())))
    audit.record(store, by, audit.Action.REVOKE_TOKEN, name)


@dataclass(frozen=True)
class Keyring:
    """Says whose a token or a session is. It asks the store each time, so a revocation holds at once."""

    store: Store
    settings: Settings

    @property
    def exposed(self) -> bool:
        return not is_loopback(self.settings.host) or self.settings.public_url is not None

    def is_open(self) -> bool:
        """Whether someone at this machine needs no token."""
        return not (self.exposed or self.settings.admin_token or access.has_tokens(self.store))

    def require_a_token(self) -> None:
        usable = self.settings.admin_token or any(token.state == "active" for token in listed(self.store))
        if self.exposed and not usable:
            raise InputError(
                f"Serving on {self.settings.public_url or self.settings.host} needs a token, and there is none. "
                "Run `tocsin tokens create NAME --role admin`, or set TOCSIN_ADMIN_TOKEN."
            )

    def _holder(self, key: str) -> Caller | None:
        if (own := self.settings.admin_token) and hmac.compare_digest(key, digest(own.get_secret_value())):
            return Caller(_CONFIGURED, Role.ADMIN, token_digest=key)
        body = access.token(self.store, key)
        token = msgspec.json.decode(body, type=Token) if body else None
        return Caller(token.name, token.role, token_digest=key) if token and token.state == "active" else None

    def holder(self, secret: str) -> Caller | None:
        return self._holder(digest(secret))

    def signed_in(self, session: str) -> Caller | None:
        key = access.session(self.store, digest(session))
        return self._holder(key) if key else None

    def allow(self, caller: Caller, right: Right) -> None:
        """A page keeps the caller who opened it, so their token is looked up again."""
        caller.need(right)
        if not (self.is_open() if caller.is_local else self._holder(caller.token_digest)):
            raise UnknownCallerError("This needs a token that is still valid. Sign in again.")

    def sign_in(self, caller: Caller) -> str:
        session = secrets.token_urlsafe(32)
        audit.record(self.store, caller, audit.Action.SIGN_IN, caller.name)
        access.open_session(self.store, digest(session), caller.token_digest, SESSION_S)
        return session

    def sign_out(self, session: str) -> None:
        access.close_session(self.store, digest(session))
