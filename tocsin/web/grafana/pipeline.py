"""Whether posts get through, and how fast."""

from grafana_foundation_sdk.builders import dashboard

from tocsin.web.grafana.panels import BAD, GOOD, WARN, board, chart, figure, listing

_JOBS = 'job=~"tocsin.*"'


def _rate(series: str, by: str = "") -> str:
    return f"sum{by and f' by ({by})'} (rate({series}[$__rate_interval]))"


def _quantile(share: float, histogram: str, *by: str) -> str:
    return f"histogram_quantile({share}, {_rate(f'{histogram}_bucket', ', '.join(['le', *by]))})"


def pipeline() -> dashboard.Dashboard:
    faults = {
        "Unhealthy parts": ("Running, but making no progress.", "sum(1 - tocsin_healthy)"),
        "Unreachable processes": ("Prometheus cannot scrape them.", f"sum(1 - up{{{_JOBS}}})"),
        "New dead letters": (
            "Records set aside in the last hour. See `tocsin dead-letters list`.",
            "ceil(sum(increase(tocsin_dead_letters_total[1h])))",
        ),
        "Failing subscriptions": (
            "See `tocsin subscriptions outbox`.",
            'sum(max by (state) (tocsin_subscriptions{state!="working"}))',
        ),
    }
    charts = [
        chart(
            "Collected",
            "Records taken from each source, by what became of them.",
            {"{{source}} {{outcome}}": _rate("tocsin_collected_total", "source, outcome")},
            "cps",
        ),
        chart("Throughput", "Posts through each stage.", {"{{stage}}": _rate("tocsin_posts_total", "stage")}, "cps"),
        chart(
            "At the store",
            "What became of the posts that reached it.",
            {"{{outcome}}": _rate("tocsin_outcomes_total", "outcome")},
            "cps",
        ),
        chart(
            "Collector to store",
            "By each batch's oldest post.",
            {f"p{share * 100:.0f}": _quantile(share, "tocsin_latency_seconds") for share in (0.5, 0.95)},
            "s",
        ),
        chart(
            "Time for a batch, p95",
            "For `alerts`, one look at the store.",
            {"{{stage}}": _quantile(0.95, "tocsin_stage_seconds", "stage")},
            "s",
        ),
        chart(
            "Share placed",
            "A sudden fall means that a source's posts have changed.",
            {"placed": _rate("tocsin_placed_posts_total") + " / " + _rate('tocsin_posts_total{stage="locate"}')},
            "percentunit",
        ),
        chart(
            "Kafka lag",
            "Records that a stage has yet to acknowledge. Only a cluster has any.",
            {"{{stage}}": "max by (stage) (tocsin_lag_records)"},
        ),
        chart(
            "Notifications",
            "Attempts to tell subscribers.",
            {"{{channel}} {{outcome}}": _rate("tocsin_delivery_attempts_total", "channel, outcome")},
            "cps",
        ),
        chart(
            "Oldest unsent notification", "How long it has waited.", {"wait": "max(tocsin_outbox_oldest_seconds)"}, "s"
        ),
        chart(
            "Store memory", "Redis holds all of the store in memory.", {"used": "max(tocsin_store_used_bytes)"}, "bytes"
        ),
        chart(
            "Process memory",
            "Resident.",
            {"{{job}} {{instance}}": f"process_resident_memory_bytes{{{_JOBS}}}"},
            "bytes",
        ),
        chart(
            "Cores in use",
            "By each kind of process.",
            {"{{job}}": _rate(f"process_cpu_seconds_total{{{_JOBS}}}", "job")},
        ),
    ]
    made = board("tocsin-pipeline", "Tocsin: pipeline health", "Whether posts get through, and how fast.", "3h")
    for title, about, gauge, words in (
        ("Store", "Whether Redis answers the server.", "tocsin_store_up", ("away", "up")),
        ("Detector", "While none runs, nobody is alerted.", "tocsin_detector_running", ("stopped", "running")),
    ):
        made.with_panel(figure(title, about, f"max({gauge})", colour=BAD, above=(1, GOOD), words=words))
    for title, (about, expression) in faults.items():
        made.with_panel(figure(title, about, expression, colour=GOOD, above=(1, WARN)))
    made.with_panel(
        listing(
            "Rules that are firing",
            "Each rule's remedy is under Alerting, Alert rules.",
            'count by (alertname, severity) (ALERTS{alertname=~"Tocsin.*", alertstate="firing"})',
            ("alertname", "severity"),
            "cases",
        )
    )
    made.with_panel(
        listing(
            "Feeds",
            "A keep-alive counts as being heard.",
            "max by (feed) (tocsin_feed_heard_age_seconds)",
            ("feed",),
            "last heard",
            unit="s",
        )
    )
    for panel in charts:
        made.with_panel(panel)
    return made
