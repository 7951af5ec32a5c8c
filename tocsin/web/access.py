"""Who may do what."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from tocsin.web.errors import DeniedError

if TYPE_CHECKING:
    from starlette.requests import HTTPConnection


class Role(StrEnum):
    VIEWER = "viewer"
    ANALYST = "analyst"
    ADMIN = "admin"
    INGEST = "ingest"


class Right(StrEnum):
    READ = "read maps and alerts"
    EVIDENCE = "read posts"
    TRIAGE = "give verdicts"
    SUBSCRIBE = "manage subscriptions"
    INGEST = "send posts"
    AUDIT = "read the audit log"


_RIGHTS = {
    Role.VIEWER: {Right.READ},
    Role.ANALYST: {Right.READ, Right.EVIDENCE, Right.TRIAGE, Right.SUBSCRIBE},
    Role.ADMIN: set(Right),
    Role.INGEST: {Right.INGEST},
}


@dataclass(frozen=True)
class Caller:
    name: str
    role: Role
    is_local: bool = False
    """They are at this machine, and needed no token."""
    token_digest: str = field(default="", repr=False)

    def may(self, right: Right) -> bool:
        return right in _RIGHTS[self.role]

    def need(self, right: Right) -> None:
        if not self.may(right):
            roles = " or ".join(role for role, rights in _RIGHTS.items() if right in rights)
            raise DeniedError(f"The {self.role} role may not {right}. Use a token whose role is {roles}.")


LOCAL = Caller("local", Role.ADMIN, is_local=True)


def caller_of(request: "HTTPConnection[Any]") -> Caller:
    """As the gate identified them."""
    caller: Caller = request.state.caller
    return caller
