"""What delivery tells Prometheus. No label names a subscription."""

from prometheus_client import Counter, Gauge, Histogram

ATTEMPTS = Counter("tocsin_delivery_attempts", "Attempts to send a notification.", ["channel", "outcome"])
ABANDONED = Counter("tocsin_delivery_abandoned", "Notifications that were given up.", ["channel"])
DELAY = Histogram(
    "tocsin_delivery_seconds",
    "From an incident's change, or a digest's hour, to its delivery.",
    ["channel"],
    buckets=(0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 900, 3600, 86_400),
)
PENDING = Gauge("tocsin_outbox_pending", "Notifications that wait for an attempt.")
OLDEST = Gauge("tocsin_outbox_oldest_seconds", "How long the oldest of them has waited.")
SUBSCRIPTIONS = Gauge("tocsin_subscriptions", "Subscriptions, by how their last attempt went.", ["state"])

# A counter that is born at 1 has no increase, and notifications are rare enough for the first to matter.
for _channel in ("webhook", "cap", "email", "apprise"):
    ABANDONED.labels(_channel)
    for _outcome in ("delivered", "failed"):
        ATTEMPTS.labels(_channel, _outcome)
