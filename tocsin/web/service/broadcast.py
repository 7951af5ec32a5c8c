"""The latest message about each alert, for a feed that anyone may poll."""

import threading

from tocsin.alerts import register
from tocsin.alerts.delivery.message import Item, Message, Step
from tocsin.alerts.incident import Change, Incident, Notice, Status, Verdict
from tocsin.store import incidents
from tocsin.store.store import Store


def _unannounced(incident: Incident) -> Message | None:
    """A scan and an exercise write no notices, so theirs are shown as they stand, unless they are set aside."""
    if incident.status is Status.WITHDRAWN or incident.verdict in (Verdict.DISMISSED, Verdict.RETRACTED):
        return None
    notice = Notice(Change.RAISED if incident.status is Status.OPEN else Change.CLOSED, incident)
    return Message(notice.id, incident.updated_ms, (Item(notice),))


class Broadcast:
    """It follows the notices that subscribers get, so an update or a cancel names the messages that it replaces."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._cursor = incidents.START
        self._latest: dict[str, Message] = {}
        self._turn = threading.Lock()

    def _hear(self, notice: Notice) -> None:
        last = self._latest.pop(notice.incident.id, None)
        item = Item(notice, last.told(last.items[0], surely=True).references if last else ())
        if item.references or item.step is not Step.CANCEL:
            self._latest[notice.incident.id] = Message(notice.id, notice.incident.updated_ms, (item,))
        if len(self._latest) > incidents.STREAM_LENGTH:
            del self._latest[next(iter(self._latest))]

    def _announced(self) -> dict[str, Message]:
        with self._turn:
            while news := register.notices(self._store, self._cursor):
                for self._cursor, notice in news:
                    self._hear(notice)
            return dict(self._latest)

    def about(self, incident: Incident) -> Message | None:
        return self._announced().get(incident.id) or _unannounced(incident)

    def latest(self, wanted: register.Filter, limit: int) -> list[Message]:
        """The newest message first, so that the cancel of an old alert comes to the top."""
        announced = self._announced()
        found = [message for message in announced.values() if wanted.admits(message.items[0].notice.incident)]
        rest = (one for one in register.page(self._store, wanted, limit) if one.id not in announced)
        found += filter(None, map(_unannounced, rest))
        return sorted(found, key=lambda message: (message.time_ms, message.id), reverse=True)[:limit]
