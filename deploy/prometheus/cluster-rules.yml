# Faults that only a cluster can have.
groups:
  - name: tocsin-cluster
    rules:
      # A stopped container leaves DNS, and so leaves no `up` of 0 behind.
      - alert: TocsinStageMissing
        expr: >-
          absent(tocsin_healthy{part="locate"})
          or absent(tocsin_healthy{part="score"})
          or absent(tocsin_healthy{part="aggregate"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: The {{ $labels.part }} stage has no worker.
          remedy: Start `tocsin worker {{ $labels.part }}`.

      - alert: TocsinStageLagging
        expr: max by (stage) (tocsin_lag_records) > 1000
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The {{ $labels.stage }} stage is {{ $value }} Kafka records behind. They expire after 72 hours.
          remedy: Start more of its workers.

      - alert: TocsinPostsLost
        expr: sum by (stage) (increase(tocsin_expired_records_total[1d])) > 0
        labels: { severity: critical }
        annotations:
          summary: Records expired before the {{ $labels.stage }} stage read them.
          remedy: Replay that period from an archive, if you have one.
