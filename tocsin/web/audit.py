"""Who read posts, gave verdicts, or changed subscriptions and tokens. An entry holds no post text and no secret."""

from enum import StrEnum

import msgspec
from msgspec import Struct

from tocsin.store import access
from tocsin.store.store import Store
from tocsin.web.access import Caller, Role
from tocsin.weeks import HOUR_MS, now_ms

KEEP_DAYS = 400


class Action(StrEnum):
    READ_EVIDENCE = "evidence.read"
    READ_SAMPLES = "samples.read"
    TRIAGE = "alert.triage"
    LABEL = "post.label"
    SUBSCRIBE = "subscription.add"
    TEST = "subscription.test"
    RETRY = "subscription.retry"
    UNSUBSCRIBE = "subscription.remove"
    CREATE_TOKEN = "token.create"
    REVOKE_TOKEN = "token.revoke"
    SIGN_IN = "session.open"


class Entry(Struct, frozen=True):
    time_ms: int
    actor: str
    role: Role
    action: Action
    subject: str
    detail: str = ""


def record(store: Store, caller: Caller, action: Action, subject: str, detail: str = "") -> None:
    entry = Entry(now_ms(), caller.name, caller.role, action, subject, detail)
    access.append_audit(store, msgspec.json.encode(entry), entry.time_ms - KEEP_DAYS * 24 * HOUR_MS)


def entries(store: Store, limit: int, before: str | None = None) -> list[tuple[str, Entry]]:
    """The latest first, each with the cursor to go on from."""
    return [(at, msgspec.json.decode(body, type=Entry)) for at, body in access.audit(store, before, limit)]
