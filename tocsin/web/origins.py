"""Keeping other sites from using an officer's browser, and what comes through a proxy from passing for local."""

from urllib.parse import urlsplit

from starlette.requests import HTTPConnection

from tocsin.settings import Settings, is_loopback

_PROXY_HEADERS = ("forwarded", "via", "x-real-ip")


def _hostname(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def wrong_host(request: HTTPConnection, settings: Settings) -> str | None:
    """A site can point its own name at 127.0.0.1. Beyond loopback any name will do, as that site has no token."""
    name = _hostname(request.headers.get("host", ""))
    public = settings.public_url and name == urlsplit(settings.public_url).hostname
    if public or is_loopback(name) or not is_loopback(settings.host):
        return None
    return "This server does not go by that name. Use localhost or, behind a proxy, set TOCSIN_PUBLIC_URL."


def wrong_origin(request: HTTPConnection, settings: Settings) -> str | None:
    """Another site may link to a page, and do nothing else. Another port of this machine is another site."""
    headers = request.headers
    if (origin := headers.get("origin")) is not None:
        own = origin == settings.public_url or origin.partition("://")[2].lower() == headers.get("host", "").lower()
    else:
        link = headers.get("sec-fetch-dest") == "document" and not request.scope["path"].startswith("/api/")
        own = link or headers.get("sec-fetch-site", "none") in ("none", "same-origin")
    return None if own else "The request came from another site. If this is behind a proxy, set TOCSIN_PUBLIC_URL."


def is_direct(request: HTTPConnection) -> bool:
    """A proxy on this machine connects from loopback too. Left to its defaults, nginx shows only by its HTTP/1.0."""
    proxied = any(name in _PROXY_HEADERS or name.startswith("x-forwarded-") for name in request.headers)
    here = request.client is not None and is_loopback(request.client.host)
    return here and not proxied and request.scope.get("http_version") != "1.0"


def is_https(request: HTTPConnection, settings: Settings) -> bool:
    """As the browser sees it."""
    return request.headers.get("origin", settings.public_url or "").startswith("https:")
