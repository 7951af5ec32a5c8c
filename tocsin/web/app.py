"""The API and the dashboard, as one application behind the gate."""

from collections.abc import Callable
from importlib.metadata import version

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from fastapi.telemetry import TelemetryConfig
from starlette.exceptions import HTTPException

from tocsin.errors import TocsinError
from tocsin.web import probes, signin
from tocsin.web.api import alerts, cap, cells, context, events, oversight, posts, review, subscriptions
from tocsin.web.api.shapes import Problem
from tocsin.web.gate import Gate
from tocsin.web.responses import MAX_BODY_BYTES, TOO_LARGE, problem, refusal
from tocsin.web.site import Site

Dashboard = Callable[[FastAPI, Site], None]
"""Adds its pages to an application that has every path but the API's."""

_NO_TELEMETRY = TelemetryConfig(tracing=False, metrics=False, logs=False, auto_configure=False)
_SCHEMA = "/api/v1/openapi.json"
_ABOUT = "Early warning of collective violence. Scores and alerts are unverified model output. Times are UTC."
_REFUSED = {"description": "Refused", "content": {"application/json": {"schema": Problem.model_json_schema()}}}


def _invalid(request: Request, error: RequestValidationError) -> Response:
    """FastAPI's own answer would repeat the input, which may be a secret."""
    first = error.errors()[0]
    if first["type"] == "json_invalid" or first["loc"] == ("body",):
        return problem(422, "The body is not a JSON object. Send one, with `Content-Type: application/json`.")
    source, *path = first["loc"]
    where = ".".join(map(str, path if source == "body" else path[:1]))
    return problem(422, f"{where}: {first['msg'].removeprefix('Value error, ').rstrip('.')}.")


def _no_route(request: Request, error: HTTPException) -> Response:
    response = problem(error.status_code, f"There is no such {request.method} route. {_SCHEMA} lists those there are.")
    response.headers.update(error.headers or {})
    return response


def _api(site: Site) -> FastAPI:
    api = FastAPI(
        title="Tocsin",
        version=version("tocsin"),
        description=_ABOUT,
        openapi_url=_SCHEMA,
        docs_url=None,  # both pages load from a CDN
        redoc_url=None,
        redirect_slashes=False,
        telemetry=_NO_TELEMETRY,
        max_body_size=MAX_BODY_BYTES,
        responses={"4XX": _REFUSED, 503: _REFUSED},
        generate_unique_id_function=lambda route: route.name,
    )
    api.state.site = site
    api.exception_handler(TocsinError)(lambda request, error: refusal(error))
    api.exception_handler(RequestValidationError)(_invalid)
    api.exception_handler(413)(lambda request, error: problem(413, TOO_LARGE))
    for status in (404, 405):
        api.exception_handler(status)(_no_route)
    api.add_middleware(GZipMiddleware, compresslevel=1)
    # The gate checks the token. This only has the schema say so.
    described = [Depends(HTTPBearer(auto_error=False, scheme_name="token"))]
    for routes in (cells, alerts, events, cap, review, context, subscriptions, posts, oversight):
        api.include_router(routes.router, prefix="/api/v1", dependencies=described)
    api.include_router(probes.router)
    api.include_router(signin.router)
    api.add_route("/openapi.json", lambda request: JSONResponse(api.openapi()), include_in_schema=False)
    return api


def create_app(site: Site, dashboard: Dashboard | None = None) -> Gate:
    pages = FastAPI(openapi_url=None, telemetry=_NO_TELEMETRY, max_body_size=MAX_BODY_BYTES)
    if dashboard:
        dashboard(pages, site)
    return Gate(site, _api(site), pages)
