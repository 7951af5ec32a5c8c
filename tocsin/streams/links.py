"""Links in a post's text, and the form in which two links to one page are equal."""

import re

MAX_LINKS = 4
"""Of one post. Later ones are ignored."""

LINK = re.compile(r"((?:https?://|www\.|pic\.twitter\.com/)[^\s<>\"\u3000-\u303f\uff00-\uffef]*)")
_PARTS = re.compile(r"(?:https?://)?(?:www\.|m\.|mobile\.)?([^/?#]*)([^?#]*)\??([^#]*)", re.IGNORECASE)
_TRACKING = re.compile(r"utm_\w+|[a-z]+clid|igshid|si|ref|ref_src|feature", re.IGNORECASE)


def canonical(link: str) -> str | None:
    """None for a site's front page and for a link that was cut off: neither names one page."""
    parts = _PARTS.match(link.rstrip(".,;:!?)]'»”"))
    if not parts or link.endswith(("…", "...")):
        return None
    host, path, query = parts.groups()
    page = path.rstrip("/")
    if query and (kept := [pair for pair in query.split("&") if pair and not _TRACKING.fullmatch(pair.split("=")[0])]):
        page += "?" + "&".join(sorted(kept))
    return host.lower() + page if page else None
