"""Managing subscriptions, for the command line and the API alike. Bad input raises `InputError`."""

import re
import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from zoneinfo import available_timezones

import msgspec
from msgspec.structs import asdict, replace

from tocsin.alerts.delivery import channels, listing
from tocsin.alerts.delivery.fan_out import already_open
from tocsin.alerts.delivery.message import Message
from tocsin.alerts.delivery.outbox import Entry, Outbox, load_subscription, order_of
from tocsin.alerts.delivery.outcome import Outcome, Stage
from tocsin.alerts.delivery.settings import DeliverySettings
from tocsin.alerts.delivery.subscription import Origin, Subscription, Webhook, Wish
from tocsin.errors import InputError
from tocsin.store import incidents, outbox
from tocsin.store.store import Store
from tocsin.weeks import now_ms

MAX_SUBSCRIPTIONS = 500
_LONGEST_NAME = 80


class UnknownIdError(InputError):
    pass


def _to_revive(history: list[Entry], chosen: list[Entry]) -> list[Entry]:
    """With what followed them, or an alert could go out without its cancel."""
    first = {incident: entry.order for entry in reversed(chosen) for incident in entry.incidents}
    ids = {entry.id for entry in chosen}
    return [
        entry
        for entry in history
        if entry.stage is not Stage.DELIVERED
        and (entry.id in ids or any(first.get(incident, entry.order) < entry.order for incident in entry.incidents))
    ]


@dataclass(frozen=True)
class Desk:
    store: Store
    settings: DeliverySettings
    signals: tuple[str, ...]
    """Those that the detector watches."""

    def _check(self, wish: Wish) -> None:
        if len(wish.name) > _LONGEST_NAME or re.search(r"[\ud800-\udfff]", wish.name):
            raise InputError(f"A subscription's name must be UTF-8 of at most {_LONGEST_NAME} characters. Correct it.")
        known = (*self.signals, "reports", "warnings")
        if unknown := [signal for signal in wish.signals if signal not in known]:
            raise InputError(f'No alert has the signal "{unknown[0]}". Choose from {", ".join(known)}.')
        if daily := wish.digest:
            if not 0 <= daily.hour <= 23:
                raise InputError(f"A digest cannot go at hour {daily.hour}. Choose one from 0 to 23.")
            if daily.timezone not in available_timezones():
                raise InputError(f'"{daily.timezone}" is no time zone. Give one such as Asia/Damascus or UTC.')
            if isinstance(wish.channel, Webhook) and wish.channel.cap:
                raise InputError("CAP has no digests. Take its alerts at once, or choose another channel.")

    def add(self, wish: Wish, origin: Origin) -> Subscription:
        """Only this result holds the signing secret. The subscription hears of what is open, and of all changes."""
        self._check(wish)
        checked = asdict(replace(wish, channel=channels.checked(wish.channel, origin, self.settings)))
        name = f"sub_{secrets.token_hex(5)}"
        while True:
            after = incidents.end(self.store, incidents.Stream.NOTICES)
            made = Subscription(**checked, id=name, origin=origin, created_ms=now_ms(), after=order_of(after))
            body, entries = msgspec.json.encode(made), already_open(self.store, made)
            if outbox.add(self.store, name, body, MAX_SUBSCRIPTIONS, after, entries):
                return made

    def _get(self, subscription: str) -> Subscription:
        if not (found := subscription.isascii() and load_subscription(self.store, subscription)):
            raise UnknownIdError(f'No subscription has the id "{subscription}". See `tocsin subscriptions list`.')
        return found

    def _outboxes(self, only: str | None = None) -> Iterator[tuple[str, Outbox]]:
        for name in [self._get(only).id] if only else outbox.versions(self.store):
            if box := Outbox.open(self.store, name):
                yield name, box

    def subscriptions(self) -> list[listing.Summary]:
        found = ((load_subscription(self.store, name), box) for name, box in self._outboxes())
        return sorted((listing.summary(one, box) for one, box in found if one), key=lambda one: one.created_at)

    def notifications(self, subscription: str | None = None, stage: Stage | None = None) -> list[listing.Notification]:
        """Oldest first."""
        rows = [
            (entry.order, listing.notification(name, entry, box.state))
            for name, box in self._outboxes(subscription)
            for entry in {entry.id: entry for entry in (*box.pending.values(), *box.history())}.values()
            if stage in (None, entry.stage)
        ]
        return [row for _, row in sorted(rows, key=lambda pair: pair[0])]

    def test(self, subscription: str) -> Outcome:
        """Sends now, from this process, and outside the outbox."""
        message = Message(f"msg_{secrets.token_hex(12)}", now_ms())
        return channels.send(self._get(subscription), message, self.settings)

    def remove(self, subscription: str) -> None:
        """With its outbox."""
        outbox.remove(self.store, self._get(subscription).id)

    def _owner(self, notification: str) -> str:
        for name, box in self._outboxes():
            if notification in box.pending or any(entry.id == notification for entry in box.history()):
                return name
        raise UnknownIdError(f'No notification has the id "{notification}". See `tocsin subscriptions outbox`.')

    def retry(self, wanted: str) -> int:
        """Make a notification due now, or all that a subscription has not received, and enable it. Returns how many."""
        whole = not wanted.startswith("msg_")
        name = self._get(wanted).id if whole else self._owner(wanted)
        while box := Outbox.open(self.store, name):
            waiting = [entry for entry in box.queue() if whole or entry.id == wanted]
            for entry in waiting:
                box.put(replace(entry, due_ms=0))
            history = box.history()
            failed = [entry for entry in history if entry.stage is Stage.FAILED and (whole or entry.id == wanted)]
            for entry in (revived := _to_revive(history, failed)):
                box.revive(entry, now_ms())
            box.state.disabled, box.state.paused_until_ms, box.state.resume_ms = False, 0, 0
            if box.commit():
                return len(waiting) + len(revived)
        return 0
