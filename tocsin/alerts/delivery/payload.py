"""A message as a webhook's JSON body. The fields are listed here, so that none leaves by being added to `Incident`."""

import msgspec

from tocsin.alerts.delivery.message import Item, Message
from tocsin.alerts.delivery.wording import CAVEAT, Wording
from tocsin.alerts.incident import timestamp

_FIELDS = (
    *("id", "revision", "kind", "signal", "signals", "severity", "status", "provisional", "verdict"),
    *("place", "country", "lat", "lon", "radius_km", "observed", "expected", "window_h", "coordinated"),
)


def _alert(item: Item) -> dict[str, object]:
    incident = item.notice.incident
    return {
        "step": item.step,
        "change": item.notice.change,
        "superseded": item.superseded,
        "references": [reference.id for reference in item.references],
        "incident": {name: getattr(incident, name) for name in _FIELDS}
        | {"raised_at": incident.raised_at, "updated_at": timestamp(incident.updated_ms)},
    }


def document(message: Message, subscription: str) -> bytes:
    data: dict[str, object] = {
        "id": message.id,
        "subscription": subscription,
        "title": Wording().title(message),
        "text": Wording().body(message),
        "caveat": CAVEAT,
        "late": message.late,
    }
    if item := message.alert:
        kind = f"{item.notice.incident.kind}.{item.step}"
        data |= _alert(item)
    elif period := message.period:
        kind = "digest"
        data |= {
            "since": timestamp(period.since_ms),
            "hours": period.hours,
            "hours_with_posts": period.hours_with_posts,
            "alerts": [_alert(item) | {"unchanged": item.unchanged} for item in message.items],
        }
    else:
        kind = "test"
    return msgspec.json.encode({"type": kind, "timestamp": timestamp(message.time_ms), "data": data})
