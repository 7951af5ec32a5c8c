"""Checking, naming and using a subscription's channel, whichever it is."""

import re
import socket
from contextlib import suppress

from msgspec.structs import replace

from tocsin.alerts.delivery import cap, guard, payload, services, webhook
from tocsin.alerts.delivery.message import Message
from tocsin.alerts.delivery.outcome import Outcome
from tocsin.alerts.delivery.settings import DeliverySettings
from tocsin.alerts.delivery.subscription import Channel, Email, Origin, Service, Subscription, Webhook
from tocsin.errors import InputError

_LONGEST = 2000
_ADDRESS = re.compile(r"[\w.+'=-]{1,64}@[\w-]+(\.[\w-]+)*", re.ASCII)


def kind(channel: Channel) -> str:
    if isinstance(channel, Webhook):
        return "cap" if channel.cap else "webhook"
    return "email" if isinstance(channel, Email) else "apprise"


def destination(channel: Channel) -> str:
    """Enough to recognise it by. A URL's path, and for Apprise even its host, may be a token."""
    if isinstance(channel, Email):
        return channel.address
    if isinstance(channel, Service):
        return f"{channel.url.partition('://')[0]}://…"
    url = webhook.parse(channel.url)
    return f"{url.scheme}://{url.netloc.decode()}/…"


def _service(channel: Email | Service, origin: Origin, settings: DeliverySettings) -> services.Parsed:
    if isinstance(channel, Email):
        if settings.smtp_url is None:
            raise InputError(f"E-mail needs a mail server. Set TOCSIN_SMTP_URL to {services.MAIL_SERVER}.")
        return services.mail_to(settings.smtp_url.get_secret_value(), channel.address)
    parsed = services.parse(channel.url)
    if origin is Origin.API:
        services.check_for_api(parsed, settings.api_allow_services)
    return parsed


def checked(channel: Channel, origin: Origin, settings: DeliverySettings) -> Channel:
    """The channel as it is to be stored. Nothing is sent."""
    target = channel.address if isinstance(channel, Email) else channel.url
    if len(target) > _LONGEST or not target.isprintable():
        raise InputError(f"A URL or address must be one line of at most {_LONGEST:,} characters. Correct it.")
    if isinstance(channel, Email) and not _ADDRESS.fullmatch(target):
        raise InputError("Give one e-mail address, such as duty@example.org.")
    if not isinstance(channel, Webhook):
        services.open_service(_service(channel, origin, settings), settings.send_timeout_s)
        return channel
    host = webhook.parse(target).raw_host.decode()
    if origin is Origin.API:
        with suppress(socket.gaierror):  # this only answers early: each attempt checks again
            guard.checked_addresses(host, settings.api_allow_networks)
    webhook.check_secret(secret := channel.secret or webhook.new_secret())
    return replace(channel, secret=secret)


def _send(subscription: Subscription, message: Message, settings: DeliverySettings) -> Outcome:
    channel = subscription.channel
    if not isinstance(channel, Webhook):
        return services.send(_service(channel, subscription.origin, settings), message, settings.send_timeout_s)
    return webhook.post(
        channel.url,
        channel.secret,
        message.id,
        cap.document(message, settings.cap_sender) if channel.cap else payload.document(message, subscription.id),
        media_type=cap.MEDIA_TYPE if channel.cap else "application/json",
        timeout_s=settings.send_timeout_s,
        allowed=settings.api_allow_networks if subscription.origin is Origin.API else None,
    )


def send(subscription: Subscription, message: Message, settings: DeliverySettings) -> Outcome:
    """One attempt. It never raises, since one subscription's fault must not stop the others or the detector."""
    try:
        return _send(subscription, message, settings)
    except InputError as error:
        return Outcome(str(error).rstrip("."))
    except Exception as error:  # noqa: BLE001
        return Outcome(f"sending failed with {type(error).__name__}", doubtful=True)
