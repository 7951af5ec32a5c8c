"""Every change to an alert, as server-sent events."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Query, Request
from fastapi.sse import EventSourceResponse, ServerSentEvent
from starlette.concurrency import run_in_threadpool

from tocsin.alerts import register
from tocsin.errors import UnavailableError
from tocsin.store import incidents
from tocsin.store.incidents import Stream
from tocsin.store.store import Store
from tocsin.web.access import Right
from tocsin.web.api.alerts import Alert
from tocsin.web.api.needs import STREAM_CURSOR, TheSite, needs
from tocsin.web.gate import still_admitted

router = APIRouter(tags=["alerts"], dependencies=[needs(Right.READ)])

# Waiting in the store would hold a thread for each client.
_POLL_S = 0.5
_ID = rf"^(0-0|{STREAM_CURSOR})$"


async def _place(site: TheSite) -> AsyncIterator[None]:
    with site.streams.taken():
        yield


def _opening(store: Store, after: str | None) -> ServerSentEvent:
    if after and incidents.resumes(store, Stream.CHANGES, after):
        return ServerSentEvent(event="ready", id=after, data={})
    return ServerSentEvent(event="reset" if after else "ready", id=incidents.end(store, Stream.CHANGES), data={})


def _events(store: Store, cursor: str) -> list[ServerSentEvent]:
    return [
        ServerSentEvent(event="alert", id=at, raw_data=Alert.model_validate(incident).model_dump_json())
        if incident
        else ServerSentEvent(event="removed", id=at, data={"id": alert_id})
        for at, alert_id, incident in register.changes(store, cursor)
    ]


@router.get("/events", response_class=EventSourceResponse, dependencies=[Depends(_place)])
async def follow_alerts(
    site: TheSite,
    request: Request,
    last_event_id: Annotated[str | None, Header(pattern=_ID)] = None,
    after: Annotated[str | None, Query(pattern=_ID, description="For a client that cannot set Last-Event-ID.")] = None,
    seconds: Annotated[float, Query(ge=0, le=86_400, description="How long to follow. 0 only catches up.")] = 86_400,
) -> AsyncIterator[ServerSentEvent]:
    """First `ready`, or `reset` if changes since the given id are lost and the list must be fetched again.

    Then `alert`, with the alert as it now stands, and `removed`, with its id.
    """
    until = time.monotonic() + seconds
    with suppress(UnavailableError):  # the client comes back with its last id
        yield (last := await run_in_threadpool(_opening, site.store, last_event_id or after))
        while not site.stop.is_set() and await still_admitted(site, request):
            for last in (news := await run_in_threadpool(_events, site.store, str(last.id))):  # noqa: B020
                yield last
            if not news:
                if time.monotonic() >= until:
                    return
                await asyncio.sleep(_POLL_S)
