"""The desk, for callers who may use it. Whatever they add can reach only the addresses that its guard allows."""

from tocsin.alerts.delivery import channels, listing
from tocsin.alerts.delivery.outcome import Outcome
from tocsin.alerts.delivery.subscription import Origin, Subscription, Wish
from tocsin.web import audit
from tocsin.web.access import Caller, Right
from tocsin.web.audit import Action
from tocsin.web.errors import NotFoundError
from tocsin.web.site import Site


def listed(site: Site, caller: Caller) -> list[listing.Summary]:
    site.keyring.allow(caller, Right.SUBSCRIBE)
    return site.desk.subscriptions()


def one(site: Site, caller: Caller, subscription: str) -> listing.Summary:
    for found in listed(site, caller):
        if found.id == subscription:
            return found
    raise NotFoundError("No subscription has that id. The list of subscriptions has those that there are.")


def notifications(site: Site, caller: Caller, subscription: str) -> list[listing.Notification]:
    site.keyring.allow(caller, Right.SUBSCRIBE)
    return site.desk.notifications(subscription)


def add(site: Site, caller: Caller, wish: Wish) -> Subscription:
    """Only this result holds a webhook's signing secret."""
    site.keyring.allow(caller, Right.SUBSCRIBE)
    made = site.desk.add(wish, Origin.API)
    audit.record(site.store, caller, Action.SUBSCRIBE, made.id, channels.destination(made.channel))
    return made


def test(site: Site, caller: Caller, subscription: str) -> Outcome:
    site.keyring.allow(caller, Right.SUBSCRIBE)
    outcome = site.desk.test(subscription)
    audit.record(site.store, caller, Action.TEST, subscription, outcome.problem)
    return outcome


def retry(site: Site, caller: Caller, subscription: str) -> int:
    site.keyring.allow(caller, Right.SUBSCRIBE)
    count = site.desk.retry(subscription)
    audit.record(site.store, caller, Action.RETRY, subscription)
    return count


def remove(site: Site, caller: Caller, subscription: str) -> None:
    site.keyring.allow(caller, Right.SUBSCRIBE)
    site.desk.remove(subscription)
    audit.record(site.store, caller, Action.UNSUBSCRIBE, subscription)
