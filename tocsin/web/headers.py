"""What every response tells a browser."""

from urllib.parse import urlsplit

from tocsin.settings import Settings

_COMMON = {
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
    # With no-referrer, a browser would send our own forms with the origin "null".
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}
_CLOSED = "frame-ancestors 'none'; base-uri 'none'; form-action 'self'"

FOR_API = _COMMON | {
    "content-security-policy": f"default-src 'none'; style-src 'unsafe-inline'; img-src data:; {_CLOSED}"
}


def for_pages(settings: Settings) -> dict[str, str]:
    """NiceGUI needs inline scripts, so the policy's worth is that nothing can be fetched from or sent elsewhere."""
    tiles = urlsplit(settings.tile_url.replace("{s}", "*")) if settings.tile_url else None
    policy = (
        "default-src 'self'",
        "script-src 'self' 'unsafe-inline' 'unsafe-eval'",
        "style-src 'self' 'unsafe-inline'",
        "font-src 'self' data:",
        "img-src 'self' data: blob:" + (f" {tiles.scheme}://{tiles.netloc}" if tiles else ""),
        _CLOSED,
    )
    return _COMMON | {"content-security-policy": "; ".join(policy)}
