"""The health of the feeds, the caller's own rights, and the audit log."""

import re

from fastapi import APIRouter, Request
from pydantic import Field

from tocsin.web import audit
from tocsin.web.access import Right, Role, caller_of
from tocsin.web.api.needs import STREAM_CURSOR, Cursor, Limit, TheSite, needs
from tocsin.web.api.shapes import Page, Shape, Time, bad_cursor
from tocsin.web.service import status

router = APIRouter()


class Collector(Shape):
    name: str
    alive: bool
    heard_at: Time | None = Field(validation_alias="heard_ms")
    post_at: Time | None = Field(validation_alias="post_ms")


class Source(Shape):
    name: str
    hourly: list[int]
    """Its posts in each of the 48 hours up to `latest`."""


class Feeds(Shape):
    now: Time = Field(validation_alias="now_ms")
    exercise: bool
    detecting: bool
    """Whether a live detector runs. Without one, new posts raise no alerts."""
    latest: Time | None = Field(validation_alias="latest_ms")
    """The end of the last hour with posts."""
    collectors: list[Collector]
    sources: list[Source]


class Check(Shape):
    name: str
    ok: bool
    detail: str


class Me(Shape):
    name: str
    role: Role


class AuditEntry(Shape):
    time: Time = Field(validation_alias="time_ms")
    actor: str
    role: Role
    action: audit.Action
    subject: str
    detail: str


@router.get("/feeds", tags=["health"], dependencies=[needs(Right.READ)])
def get_feeds(site: TheSite) -> Feeds:
    """Whether posts are coming, from each collector and source."""
    return Feeds.model_validate(status.feeds(site))


@router.get("/pipeline", tags=["health"], dependencies=[needs(Right.READ)])
def check_pipeline(site: TheSite) -> list[Check]:
    """The detector, a cluster's stages, dead letters and delivery. Each failure comes with its remedy."""
    return list(map(Check.model_validate, status.checks(site)))


@router.get("/me", tags=["access"])
async def get_caller(request: Request) -> Me:
    """Whose token this is."""
    return Me.model_validate(caller_of(request))


@router.get("/audit", tags=["access"], dependencies=[needs(Right.AUDIT)])
def list_audit(site: TheSite, limit: Limit = 100, cursor: Cursor = None) -> Page[AuditEntry]:
    """The latest first."""
    if cursor and not re.fullmatch(STREAM_CURSOR, cursor):
        raise bad_cursor()
    found = audit.entries(site.store, limit + 1, cursor)
    items = [AuditEntry.model_validate(entry) for _, entry in found[:limit]]
    return Page(items=items, next=found[limit - 1][0] if len(found) > limit else None)
