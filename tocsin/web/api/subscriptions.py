"""Subscriptions. No answer repeats a URL or a secret that was given."""

from typing import Annotated

import msgspec
from fastapi import APIRouter, Path
from pydantic import BeforeValidator, Field

from tocsin.alerts.delivery.outcome import Stage
from tocsin.alerts.delivery.subscription import Origin, Webhook
from tocsin.alerts.incident import Severity
from tocsin.web.access import Caller, Right
from tocsin.web.api import wishes
from tocsin.web.api.needs import Cursor, Limit, TheSite, needs
from tocsin.web.api.shapes import Page, Shape, sliced
from tocsin.web.service import subscriptions

router = APIRouter(prefix="/subscriptions", tags=["subscriptions"])

Clerk = Annotated[Caller, needs(Right.SUBSCRIBE)]
Id = Annotated[str, Path(max_length=100)]


class Subscription(Shape):
    id: str
    name: str
    channel: str
    destination: str
    """Enough to recognise it by."""
    area: Annotated[wishes.Area, BeforeValidator(wishes.written)]
    signals: list[str]
    severity: Severity
    feed_alerts: bool
    digest: Annotated[wishes.Digest | None, BeforeValidator(msgspec.to_builtins)]
    origin: Origin
    created_at: str
    state: str
    pending: int
    failed: int
    problem: str


class NewSubscription(Subscription):
    secret: str | None = None
    """The signing secret that was made for a webhook. It is never shown again."""


class Notification(Shape):
    id: str
    time: str
    alert: str = Field(validation_alias="incident")
    change: str
    signal: str
    place: str
    status: Stage
    attempts: int
    next_attempt: str
    problem: str


class Attempt(Shape):
    delivered: bool
    problem: str


class Retried(Shape):
    notifications: int


@router.get("")
def list_subscriptions(site: TheSite, caller: Clerk, limit: Limit = 100, cursor: Cursor = None) -> Page[Subscription]:
    return sliced(subscriptions.listed(site, caller), Subscription.model_validate, limit, cursor)


@router.post("", status_code=201)
def add_subscription(site: TheSite, caller: Clerk, wish: wishes.Wish) -> NewSubscription:
    """It hears of the alerts that are open, and of every change. A webhook's address must be public."""
    made = subscriptions.add(site, caller, wish.checked())
    shown = NewSubscription.model_validate(subscriptions.one(site, caller, made.id))
    if isinstance(made.channel, Webhook) and isinstance(wish.channel, wishes.Webhook) and not wish.channel.secret:
        shown.secret = made.channel.secret
    return shown


@router.get("/{id}")
def get_subscription(site: TheSite, caller: Clerk, id: Id) -> Subscription:
    return Subscription.model_validate(subscriptions.one(site, caller, id))


@router.delete("/{id}", status_code=204)
def remove_subscription(site: TheSite, caller: Clerk, id: Id) -> None:
    """With the notifications that it has not had yet."""
    subscriptions.remove(site, caller, id)


@router.post("/{id}/test")
def test_subscription(site: TheSite, caller: Clerk, id: Id) -> Attempt:
    """Send a test message now."""
    problem = subscriptions.test(site, caller, id).problem
    return Attempt(delivered=not problem, problem=problem)


@router.post("/{id}/retry")
def retry_subscription(site: TheSite, caller: Clerk, id: Id) -> Retried:
    """Enable it, and make all that it has not received due now."""
    return Retried(notifications=subscriptions.retry(site, caller, id))


@router.get("/{id}/notifications")
def list_notifications(
    site: TheSite, caller: Clerk, id: Id, limit: Limit = 100, cursor: Cursor = None
) -> Page[Notification]:
    """The oldest first."""
    return sliced(subscriptions.notifications(site, caller, id), Notification.model_validate, limit, cursor)
