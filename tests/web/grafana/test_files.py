import subprocess
from importlib.metadata import version

import yaml

from tests.prometheus import ROOT, dashboards, rules
from tocsin.web.grafana.documents import write

# For each rule, its series while all is well and then in the fault. A point is a minute.
_BUCKETS = ('tocsin_latency_seconds_bucket{le="1"}', 'tocsin_latency_seconds_bucket{le="300"}')
_ALL = 'tocsin_latency_seconds_bucket{le="+Inf"}'
_PARTS = [f'tocsin_healthy{{part="{part}"}}' for part in ("locate", "score", "aggregate")]
FAULTS = {
    "TocsinServerMissing": {"tocsin_store_up": "1x120 stale"},
    "TocsinProcessDown": {'up{job="tocsin-score"}': "1x120 0x60", 'up{job="other"}': "0x180"},
    "TocsinStoreAway": {"tocsin_store_up": "1x120 0x60"},
    "TocsinStoreNearlyFull": {"tocsin_store_used_bytes": "80x120 90x60", "tocsin_store_limit_bytes": "100x180"},
    "TocsinNoDetector": {"tocsin_detector_running": "1x120 0x60"},
    "TocsinDetectorBehind": {
        'tocsin_detector_closed_timestamp_seconds{job="leader"}': "0x61 3600x120",
        'tocsin_detector_leading{job="leader"}': "1x180",
        'tocsin_detector_closed_timestamp_seconds{job="stand-by"}': "0x180",
        'tocsin_detector_leading{job="stand-by"}': "0x180",
    },
    "TocsinNoFeed": {"tocsin_feed_alive": "1x30 stale", "tocsin_covered_until_timestamp_seconds": "3600x180"},
    "TocsinFeedDown": {'tocsin_feed_alive{feed="x"}': "1x120 0x60", 'tocsin_feed_alive{feed="bluesky"}': "1x180"},
    "TocsinPartStalled": {_PARTS[0]: "0x5 1x115 0x60"},
    "TocsinPostsLate": {_BUCKETS[0]: "0+10x120 1200x60", _BUCKETS[1]: "0+10x180", _ALL: "0+10x180"},
    "TocsinDeadLetters": {'tocsin_dead_letters_total{stage="score"}': "0x150 1x30"},
    "TocsinSubscriptionFailing": {
        'tocsin_subscriptions{state="disabled"}': "0x120 1x60",
        'tocsin_subscriptions{state="working"}': "3x180",
    },
    "TocsinStageMissing": {_PARTS[0]: "1x180", _PARTS[1]: "1x120 stale", _PARTS[2]: "1x180"},
    "TocsinStageLagging": {'tocsin_lag_records{stage="score"}': "128x120 5000x60"},
    "TocsinPostsLost": {'tocsin_expired_records_total{stage="score"}': "0x120 7x60"},
}


def test_the_provisioned_dashboards_are_what_the_code_builds(tmp_path):
    provisioned = {path.name: path.read_text() for path in ROOT.glob("deploy/grafana/dashboards/*")}
    assert {path.name: path.read_text() for path in write(tmp_path)} == provisioned, "Run `make dashboards`."


def test_they_are_built_for_the_grafana_that_compose_runs():
    image = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]["grafana"]["image"]
    assert image.split(":")[1].split(".")[:2] == version("grafana-foundation-sdk").split("!")[1].split(".")[:2]


def test_panels_fill_the_grid_and_call_no_other_site():
    for board in dashboards():
        boxes = [panel["gridPos"] for panel in board["panels"]]
        covered = [(b["x"] + x, b["y"] + y) for b in boxes for x in range(b["w"]) for y in range(b["h"])]
        assert sorted(covered) == [(x, y) for x in range(24) for y in range(len(covered) // 24)]
        assert "//" not in str(board)
    maps = [panel for board in dashboards() for panel in board["panels"] if panel["type"] == "geomap"]
    assert {panel["options"]["basemap"]["type"] for panel in maps} == {"geojson"}


def test_each_rule_is_quiet_in_health_and_fires_on_its_fault(tmp_path):
    assert FAULTS.keys() == rules().keys()
    assert all(rule["annotations"].keys() == {"summary", "remedy"} for rule in rules().values())
    cases = [
        {
            "interval": "1m",
            "input_series": [{"series": series, "values": values} for series, values in given.items()],
            "promql_expr_test": [
                {
                    "expr": f'count(ALERTS{{alertname="{name}", alertstate="firing"}})',
                    "eval_time": time,
                    "exp_samples": samples,
                }
                for time, samples in (("5m", []), ("120m", []), ("175m", [{"labels": "{}", "value": 1}]))
            ],
        }
        for name, given in FAULTS.items()
    ]
    files = [str(path) for path in ROOT.glob("deploy/prometheus/*rules.yml")]
    (tmp_path / "cases.yml").write_text(
        yaml.safe_dump({"rule_files": files, "evaluation_interval": "5m", "tests": cases})
    )
    subprocess.run(["promtool", "test", "rules", tmp_path / "cases.yml"], check=True)
    subprocess.run(["promtool", "check", "rules", *files], check=True)
    subprocess.run(
        ["promtool", "check", "config", "--syntax-only", ROOT / "deploy/prometheus/prometheus.yml"], check=True
    )
