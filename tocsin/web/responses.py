"""Errors as HTTP. Each has the same body: one message, with the cause and the remedy."""

from starlette.responses import JSONResponse

from tocsin.alerts.delivery.desk import UnknownIdError
from tocsin.errors import InputError, StoreError, TocsinError
from tocsin.web.errors import BusyError, DeniedError, NotFoundError, TooLargeError, UnknownCallerError

MAX_BODY_BYTES = 5_000_000
TOO_LARGE = f"A request may have {MAX_BODY_BYTES // 10**6} MB. Send less at a time."
NO_STORE = "The store does not answer. Run `tocsin doctor`."
"""For a caller who may be a stranger, in place of a message with the store's address."""

_STATUSES: dict[type, int] = {
    UnknownCallerError: 401,
    DeniedError: 403,
    NotFoundError: 404,
    UnknownIdError: 404,
    StoreError: 409,
    TooLargeError: 413,
    InputError: 422,
    BusyError: 429,
    TocsinError: 503,
}
_HEADERS = {401: {"www-authenticate": "Bearer"}, 429: {"retry-after": "5"}, 503: {"retry-after": "5"}}


def problem(status: int, detail: str) -> JSONResponse:
    # It may quote input that is no valid text.
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status, _HEADERS.get(status))


def refusal(error: TocsinError) -> JSONResponse:
    return problem(next(_STATUSES[kind] for kind in type(error).__mro__ if kind in _STATUSES), str(error))
