"""Incidents and subscriptions in a real store, delivered step by step under a clock that only tests move."""

import threading
from itertools import count

from msgspec.structs import replace

from tests.support import PARIS
from tocsin.alerts import register
from tocsin.alerts.delivery.courier import Courier
from tocsin.alerts.delivery.desk import Desk
from tocsin.alerts.delivery.fan_out import Subscribers, fan_out
from tocsin.alerts.delivery.settings import DeliverySettings
from tocsin.alerts.delivery.subscription import Origin, Webhook, Wish
from tocsin.alerts.incident import SOURCE_SILENT, Change, Incident, Kind, Severity, Status
from tocsin.store import incidents, outbox
from tocsin.weeks import now_ms

SILENCE = {"kind": Kind.FEED, "signal": SOURCE_SILENT, "place": "bluesky", "cells": ()}
SILENCE |= dict.fromkeys(("lat", "lon", "country"))
_STATUS = {Change.CLOSED: Status.CLOSED, Change.WITHDRAWN: Status.WITHDRAWN, Change.REOPENED: Status.OPEN}
_numbers = count()


def incident(time_ms=None, **fields):
    time_ms = time_ms or now_ms()
    usual = {"id": f"i{next(_numbers)}", "kind": Kind.REPORT, "signal": "violence", "severity": Severity.LOW}
    usual |= {"place": "Paris", "country": "FR", "lat": 48.875, "lon": 2.325, "cells": (PARIS,), "radius_km": 4}
    usual |= {"observed": 9, "expected": 0.4, "raised_ms": time_ms, "updated_ms": time_ms, "live": True}
    return Incident(**usual | fields)


class World:
    def __init__(self, store, receiver):
        self.store, self.receiver = store, receiver
        self.configure()
        self._now_ms = now_ms()
        self._subscriptions = []

    def configure(self, **settings):
        self.desk = Desk(self.store, DeliverySettings(**settings), ("violence", "airstrike", "threat", "hate"))

    def now(self):
        return self._now_ms

    def skip(self, seconds):
        self._now_ms += round(1000 * seconds)

    def subscribe(self, channel="/", origin=Origin.OPERATOR, **wish):
        channel = Webhook(self.receiver.url + channel) if isinstance(channel, str) else channel
        self._subscriptions.append(self.desk.add(Wish(channel=channel, **wish), origin))
        return self._subscriptions[-1]

    def raise_(self, **fields):
        return register.save(self.store, incident(self.now(), **fields), Change.RAISED)

    def change(self, before, change, **fields):
        after = replace(before, updated_ms=self.now(), status=_STATUS.get(change, before.status), **fields)
        return register.save(self.store, after, change)

    def fan_out(self):
        while outbox.cursor(self.store) != incidents.end(self.store, incidents.Stream.NOTICES):
            fan_out(self.store, Subscribers(self.store))

    def deliver(self, after_s=0):
        self.skip(after_s)
        self.fan_out()
        for subscription in self._subscriptions:
            Courier(self.store, subscription, self.desk.settings, self.now).work(threading.Event())

    def statuses(self):
        return [row.status for row in self.desk.notifications()]
