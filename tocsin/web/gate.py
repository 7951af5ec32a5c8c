"""The one way in. Every request and websocket is checked here, then handed to the API or to the dashboard."""

import asyncio
import hmac
import logging
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tocsin.agents.failures import cause
from tocsin.errors import StoreError, TocsinError, UnavailableError
from tocsin.web import headers, origins
from tocsin.web.access import LOCAL, Caller, Right
from tocsin.web.errors import DeniedError, TooLargeError, UnknownCallerError
from tocsin.web.responses import MAX_BODY_BYTES, NO_STORE, TOO_LARGE, problem, refusal
from tocsin.web.site import Site

COOKIE = "tocsin_session"
RECHECK_S = 1
_PUBLIC = ("/healthz", "/signin", "/signout")
_BESIDE_THE_API = (*_PUBLIC, "/metrics", "/openapi.json")

log = logging.getLogger(__name__)


def _bearer(request: HTTPConnection) -> str | None:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


def identify(site: Site, request: HTTPConnection) -> Caller | None:
    if (secret := _bearer(request)) is not None and (caller := site.keyring.holder(secret)):
        return caller
    if secret is None and COOKIE in request.cookies and (caller := site.keyring.signed_in(request.cookies[COOKIE])):
        return caller
    return LOCAL if origins.is_direct(request) and site.keyring.is_open() else None


async def still_admitted(site: Site, request: HTTPConnection) -> bool:
    """For a connection that outlives its check. While the store is away, there is nothing for it to read."""
    with suppress(UnavailableError):
        return bool(await run_in_threadpool(identify, site, request) == request.state.caller)
    return True


def _with_headers(send: Send, added: Mapping[str, str]) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            own = MutableHeaders(scope=message)
            for name, value in added.items():
                own.setdefault(name, value)
        await send(message)

    return sending


class Gate:
    def __init__(self, site: Site, api: ASGIApp, pages: ASGIApp) -> None:
        self.api = api
        self.app = pages  # NiceGUI looks for it under this name
        self._site = site
        self._page_headers = headers.for_pages(site.settings)

    def _is_scraper(self, request: HTTPConnection) -> bool:
        token, offered = self._site.settings.metrics_token, _bearer(request)
        return bool(token and offered and hmac.compare_digest(offered.encode(), token.get_secret_value().encode()))

    async def _admit(self, request: HTTPConnection, for_api: bool) -> None:
        site, path = self._site, request.scope["path"]
        if reason := origins.wrong_host(request, site.settings) or origins.wrong_origin(request, site.settings):
            raise DeniedError(reason)
        # A body of unstated length is cut off by the application, once it has read as much.
        if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
            raise TooLargeError(TOO_LARGE)
        if path in _PUBLIC or (path == "/metrics" and self._is_scraper(request)):
            return
        if not (caller := await run_in_threadpool(identify, site, request)):
            raise UnknownCallerError(
                "This needs a valid token, sent as `Authorization: Bearer TOKEN`. `tocsin tokens create` makes one."
            )
        request.state.caller = caller
        if path == "/metrics" or not for_api:
            caller.need(Right.READ)

    def _refusal(self, request: HTTPConnection, error: TocsinError, for_api: bool) -> Response:
        scope = request.scope
        if isinstance(error, UnknownCallerError) and not for_api and scope["method"] == "GET":
            back = quote(scope["path"]).encode() + (b"?" + scope["query_string"] if scope["query_string"] else b"")
            return RedirectResponse(f"/signin?next={quote(back, safe='')}", 303)
        if not isinstance(error, UnavailableError | StoreError):
            return refusal(error)
        response = problem(503, NO_STORE)
        response.headers["refresh"] = response.headers["retry-after"]  # nobody is there to reload a wall screen
        return response

    def _while_admitted(self, request: HTTPConnection, receive: Receive, send: Send) -> Receive:
        """A websocket ends with its token: at its next message, or within a second."""

        async def receiving() -> Message:
            while True:
                message = None
                with suppress(TimeoutError):
                    async with asyncio.timeout(RECHECK_S):
                        message = await receive()
                if message and message["type"] != "websocket.receive":
                    return message
                if not await still_admitted(self._site, request):
                    await send({"type": "websocket.close", "code": 1008})
                    return {"type": "websocket.disconnect", "code": 1008}
                if message:
                    return message

        return receiving

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request, is_socket = HTTPConnection(scope), scope["type"] == "websocket"
        for_api = not is_socket and (scope["path"].startswith("/api/") or scope["path"] in _BESIDE_THE_API)
        send = _with_headers(send, headers.FOR_API if for_api else self._page_headers)
        try:
            await self._admit(request, for_api)
        except TocsinError as error:
            if is_socket:
                return await send({"type": "websocket.close", "code": 1008})
            return await self._refusal(request, error, for_api)(scope, receive, send)
        if is_socket:
            receive = self._while_admitted(request, receive, send)
        try:
            return await (self.api if for_api else self.app)(scope, receive, send)
        except Exception as error:
            log.error("A request failed with %s.", cause(error))
            raise
