"""What a process tells Prometheus. Labels take only a few fixed values."""

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 0.75, 1, 1.5, 2.5, 5, 15, 60, 300, 3600)

COLLECTED = Counter("tocsin_collected", "Records that a collector took from its source.", ["source", "outcome"])
POSTS = Counter("tocsin_posts", "Posts that passed a stage.", ["stage"])
PLACED = Counter("tocsin_placed_posts", "Posts that the locate stage put in a cell.")
OUTCOMES = Counter("tocsin_outcomes", "What became of the posts that reached the store.", ["outcome"])
BATCH_POSTS = Histogram("tocsin_batch_posts", "Posts in a batch.", ["stage"], buckets=[4**n for n in range(8)])
STAGE_SECONDS = Histogram("tocsin_stage_seconds", "Time that a stage spent on a batch.", ["stage"], buckets=_SECONDS)
LATENCY = Histogram("tocsin_latency_seconds", "From collector to store, for a batch's oldest post.", buckets=_SECONDS)
LAG = Gauge("tocsin_lag_records", "Kafka records that a stage has yet to acknowledge.", ["stage"])
DEAD_LETTERS = Counter("tocsin_dead_letters", "Records that a stage set aside.", ["stage"])
EXPIRED = Counter("tocsin_expired_records", "Kafka records that expired before a stage read them.", ["stage"])
ALERTS = Counter("tocsin_alerts", "Changes that the live detector made to incidents.", ["kind", "change"])
OPEN_ALERTS = Gauge("tocsin_open_alerts", "Open incidents, as the leading detector sees them.", ["kind", "severity"])
DETECTING = Gauge("tocsin_detector_leading", "1 in the process that holds the detector's lease.")
CLOSED_UNTIL = Gauge("tocsin_detector_closed_timestamp_seconds", "The end of the last hour that the detector closed.")
HEALTHY = Gauge("tocsin_healthy", "1 while a part makes progress or has nothing to do.", ["part"])

# A counter that is born at 1 has no increase, so Prometheus would miss a stage's first fault.
for _stage in ("locate", "score", "aggregate"):
    DEAD_LETTERS.labels(_stage)
    EXPIRED.labels(_stage)
