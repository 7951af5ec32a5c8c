# Faults of Tocsin itself. Alerts about places go to its subscribers.
groups:
  - name: tocsin
    rules:
      - alert: TocsinServerMissing
        expr: absent(tocsin_store_up)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: The server is not being scraped, so feeds and the store are unwatched.
          remedy: Start `tocsin serve`, and check that Prometheus has its TOCSIN_METRICS_TOKEN.

      - alert: TocsinProcessDown
        expr: up{job=~"tocsin.*"} == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.job }} at {{ $labels.instance }} cannot be scraped."
          remedy: Read its log, and check that Prometheus has its TOCSIN_METRICS_TOKEN.

      - alert: TocsinStoreAway
        expr: max(tocsin_store_up) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Redis does not answer. Nothing is stored, and nobody is alerted.
          remedy: Start it. The stages take up where they stopped.

      - alert: TocsinStoreNearlyFull
        expr: max(tocsin_store_used_bytes / tocsin_store_limit_bytes) > 0.85
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Redis uses {{ $value | humanizePercentage }} of the memory that it can have.
          remedy: Give it more, narrow TOCSIN_AREA, or lower TOCSIN_SEAL_AFTER_DAYS.

      - alert: TocsinNoDetector
        expr: max(tocsin_detector_running) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No detector runs, so nobody is alerted.
          remedy: Start `tocsin run`, or `tocsin worker alerts` in a cluster.

      - alert: TocsinDetectorBehind
        expr: >-
          (time() - max(tocsin_detector_closed_timestamp_seconds and tocsin_detector_leading == 1)
          unless on () tocsin_exercise == 1) > 5400
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The last hour that the detector closed ended {{ $value | humanizeDuration }} ago.
          remedy: Read its log, and check its machine's clock.

      - alert: TocsinNoFeed
        expr: absent(tocsin_feed_alive) unless on () time() - tocsin_covered_until_timestamp_seconds < 3600
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: No collector has reached its source, and no posts come by the API.
          remedy: Read the collector's log.

      - alert: TocsinFeedDown
        expr: min by (feed) (tocsin_feed_alive) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Nothing is heard from {{ $labels.feed }}, so calm cannot be assumed.
          remedy: Start its collector. If it is retired, run `tocsin doctor --forget-feed` with its name.

      - alert: TocsinPartStalled
        expr: tocsin_healthy == 0
        for: 10m # a first start downloads the model
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.part }} at {{ $labels.instance }} runs, but makes no progress."
          remedy: Read its log, and run `tocsin doctor`.

      - alert: TocsinPostsLate
        expr: histogram_quantile(0.95, sum by (le) (rate(tocsin_latency_seconds_bucket[5m]))) > 60
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Posts take {{ $value | humanizeDuration }} from collector to store.
          remedy: Start more workers of the slowest stage, or narrow TOCSIN_AREA.

      - alert: TocsinDeadLetters
        expr: sum by (stage) (increase(tocsin_dead_letters_total[1h])) > 0
        labels: { severity: warning }
        annotations:
          summary: The {{ $labels.stage }} stage has set records aside.
          remedy: See `tocsin dead-letters list`, and requeue them within 72 hours.

      - alert: TocsinSubscriptionFailing
        expr: max by (state) (tocsin_subscriptions{state!="working"}) > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "Subscriptions that are {{ $labels.state }}: {{ $value }}."
          remedy: See `tocsin subscriptions outbox`, then `tocsin subscriptions retry`.
