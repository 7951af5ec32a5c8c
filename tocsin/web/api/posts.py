"""Ingestion."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, HTTPException, Request, Response
from starlette.requests import ClientDisconnect

from tocsin.web.access import Caller, Right
from tocsin.web.api.needs import TheSite, needs
from tocsin.web.api.shapes import Shape
from tocsin.web.service import ingest
from tocsin.web.service.ingest import Fate
from tocsin.web.service.records import MAX_RECORDS

router = APIRouter(tags=["posts"])

_UPLOAD_S = 120
_POST = {
    "type": "object",
    "description": "A plain post needs `time` and `text`, or their usual synonyms. A platform's own JSON works too.",
    "properties": {
        "time": {"type": "string", "format": "date-time"},
        **{name: {"type": "string"} for name in ("text", "id", "author", "location", "lang")},
        **{name: {"type": "number"} for name in ("lat", "lon")},
    },
}
_BODY = {
    "required": True,
    "content": {
        "application/json": {"schema": {"anyOf": [{"type": "array", "items": _POST, "maxItems": MAX_RECORDS}, _POST]}},
        "application/x-ndjson": {"schema": {"type": "string"}},
    },
}


class Receipt(Shape):
    record: int
    """Its place in the body, from 1."""
    id: str | None
    status: Fate
    reason: str | None
    detail: str | None


class Account(Shape):
    accepted: int
    skipped: int
    rejected: int
    outcomes: dict[str, int] | None
    """What the store made of the accepted posts: counted, duplicate, unplaced and so on. Null in a cluster."""
    records: tuple[Receipt, ...]


class Refusal(Shape):
    detail: str
    records: tuple[Receipt, ...] = ()


_ANSWERS: dict[int | str, dict[str, object]] = {
    200: {"model": Account, "description": "The accepted posts are stored."},
    202: {"model": Account, "description": "Kafka has the accepted posts."},
    422: {"model": Refusal, "description": "The body is not JSON, or every record was rejected."},
}


async def _body(request: Request) -> bytes:
    """A client that has vanished must not keep its place."""
    try:
        async with asyncio.timeout(_UPLOAD_S):
            return await request.body()
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"The body did not arrive within {_UPLOAD_S} s. Send it again.") from None


@router.post("/posts", response_model=None, responses=_ANSWERS, openapi_extra={"requestBody": _BODY})
async def send_posts(
    site: TheSite, caller: Annotated[Caller, needs(Right.INGEST)], request: Request, response: Response
) -> Account | Refusal:
    """Send live posts. The answer comes once they are durable, and a post that is sent again counts once."""
    with site.uploads.taken():
        body = await _body(request)
        # In other threads than the routes that read, which must not wait for the model.
        account = await asyncio.to_thread(ingest.ingest, site, caller, body)
    receipts = tuple(map(Receipt.model_validate, account.records))
    if receipts and account.count(Fate.REJECTED) == len(receipts):
        response.status_code = 422
        return Refusal(detail="Every record was rejected. Each has its reason in `records`.", records=receipts)
    response.status_code = 202 if account.outcomes is None else 200
    return Account(**{fate.value: account.count(fate) for fate in Fate}, outcomes=account.outcomes, records=receipts)
