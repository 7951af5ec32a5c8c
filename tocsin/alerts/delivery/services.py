"""E-mail and chat, through Apprise."""

import logging
import queue
import re
import threading
from collections.abc import Collection
from typing import Any

import apprise
from apprise.plugins import url_to_dict
from apprise.plugins.email import NotifyEmail

from tocsin.alerts.delivery.message import Message
from tocsin.alerts.delivery.outcome import Outcome, too_slow
from tocsin.alerts.delivery.wording import Wording, inert
from tocsin.errors import InputError

MAIL_SERVER = "mailtos://USER:PASSWORD@HOST?from=ADDRESS"
HOSTED = ("discord", "gchat", "pover", "slack", "tgram")
"""Services whose server is fixed in Apprise, whatever the URL says. Others name a host or act on this machine."""
# Other options read local files, fetch URLs or set headers.
_HARMLESS_OPTIONS = frozenset({"to", "from", "user", "pass", "mode", "format", "channel", "topic", "thread", "token"})
_CAUSES = {
    r"Connection refused": "connection refused",
    r"Name or service not known|nodename nor servname|name resolution": "the host's name was not found",
    r"CERTIFICATE_VERIFY_FAILED": "its certificate is not trusted",
    r"STARTTLS extension not supported|WRONG_VERSION_NUMBER": "TLS failed",
    r"error=(\d{3})\b": r"HTTP \1",
    r"\(([45]\d\d), b['\"]": r"SMTP \1",
}

# Apprise gives the cause of a failure only in its debug log, which also quotes tokens, so that goes nowhere else.
_log = logging.getLogger("apprise")
_log.setLevel(logging.DEBUG)
_log.propagate = False
# With a time limit of its own it would send from a shared pool, where slow services hold up the rest.
_ASSET = apprise.AppriseAsset(
    app_id="Tocsin",
    app_desc="Tocsin",
    app_url="",
    image_url_mask="",
    image_url_logo="",
    async_mode=False,
    service_timeout=0,
    http_redirects=False,
)

Parsed = dict[str, Any]


def parse(url: str) -> Parsed:
    if re.search(r"[\s,]\w+://", url):
        raise InputError("This holds several URLs. Add a subscription for each.")
    if not (parsed := url_to_dict(url)):  # type: ignore[no-untyped-call]
        raise InputError("Apprise cannot read this URL. See https://appriseit.com/services/ for its service's form.")
    return dict(parsed)


def mail_to(smtp_url: str, address: str) -> Parsed:
    parsed = url_to_dict(smtp_url)  # type: ignore[no-untyped-call]
    if not parsed or parsed["schema"] not in ("mailto", "mailtos"):
        raise InputError(f"TOCSIN_SMTP_URL must look like {MAIL_SERVER}. Correct it.")
    return dict(parsed, targets=[address], cc=None, bcc=None)


def check_for_api(parsed: Parsed, also: Collection[str]) -> None:
    """Apprise opens its own connections, out of the guard's reach, so the API may not choose where they go."""
    if parsed["schema"] not in (*HOSTED, *also):
        raise InputError(
            f"Through the API, use a webhook, an e-mail address or one of {', '.join((*HOSTED, *also))}. "
            f"The operator can add {parsed['schema']} to TOCSIN_API_ALLOW_SERVICES."
        )
    if not set(parsed.get("qsd", ())) <= _HARMLESS_OPTIONS:
        raise InputError(f"Through the API, a URL may have only these options: {', '.join(sorted(_HARMLESS_OPTIONS))}.")


def open_service(parsed: Parsed, timeout_s: float) -> apprise.NotifyBase:
    """Opens no connection."""
    mail = parsed["schema"].startswith("mailto")
    defaults = {"overflow": "split"} | ({"format": "text"} if mail else {})
    # Its own timeouts are longer than ours, so that we know a timeout, after which the message may have arrived.
    ours = {"cto": timeout_s + 1, "rto": timeout_s + 1, "retry": 0, "optional": False}
    service = apprise.Apprise.instantiate(defaults | parsed | ours, asset=_ASSET)
    if service is None or not service.enabled or (isinstance(service, NotifyEmail) and not service.targets):
        if mail:
            raise InputError(f"Cannot mail this way. Check the recipient, and that the server is like {MAIL_SERVER}.")
        raise InputError("Apprise cannot use this URL. See https://appriseit.com/services/ for its service's form.")
    if len(service) > 1 or parsed.get("cc") or parsed.get("bcc"):
        # One bad recipient would fail the message for all, and the others would get it again at every retry.
        raise InputError("This URL has several recipients. Add a subscription for each, or use a mailing list.")
    return service


def _notify(service: apprise.NotifyBase, message: Message) -> Outcome:
    wording = Wording(inert)
    result = apprise.Apprise(service, asset=_ASSET).notify(
        wording.body(message), wording.title(message), body_format=apprise.NotifyFormat.TEXT, log_level=logging.DEBUG
    )
    if result:
        return Outcome()
    logged = "\n".join(entry.message for entry in result.logs())
    causes = (match.expand(cause) for pattern, cause in _CAUSES.items() if (match := re.search(pattern, logged)))
    # With no known cause, the connection may have broken after the message went.
    return Outcome(cause) if (cause := next(causes, "")) else Outcome("the service did not take it", doubtful=True)


def send(parsed: Parsed, message: Message, timeout_s: float) -> Outcome:
    service = open_service(parsed, timeout_s)
    if isinstance(service, NotifyEmail):
        # Apprise writes a new Message-ID at each attempt, and a second one would make the mail invalid.
        service.headers |= {"X-Tocsin-Id": message.id, "Auto-Submitted": "auto-generated"}
        if message.alert:
            service.headers["References"] = f"<{message.alert.notice.incident.id}@tocsin.invalid>"
    outcomes: queue.SimpleQueue[Outcome] = queue.SimpleQueue()
    threading.Thread(target=lambda: outcomes.put(_notify(service, message)), daemon=True).start()
    try:
        return outcomes.get(timeout=timeout_s)
    except queue.Empty:
        return too_slow(timeout_s)
