"""Refusals that have a status of their own in HTTP."""

from tocsin.errors import InputError, TocsinError, UnavailableError


class UnknownCallerError(TocsinError):
    """No valid token or session came with the request."""


class DeniedError(TocsinError):
    """The caller's role does not allow it, or the request came by way of another site."""


class NotFoundError(InputError):
    pass


class TooLargeError(InputError):
    pass


class BusyError(UnavailableError):
    """The server is doing as much of that as it allows."""
