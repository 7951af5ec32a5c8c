"""A real Prometheus, started as the compose file starts it, and every question that Tocsin ships for one."""

import json
import math
import os
import re
import shutil
import subprocess
from pathlib import Path

import httpx
import yaml

from tests.support import free_port, wait_for

ROOT = Path(__file__).parents[1]
TOKEN = "only-for-the-tests-of-metrics"
CLUSTER_ONLY = re.compile(r'tocsin_lag_records|tocsin_expired_records|part="(locate|score|aggregate)"')

_SELECTOR = re.compile(r"\b(?:tocsin_\w+|process_\w+|up|ALERTS)(?:\{[^}]*\})?")
_THRESHOLD = re.compile(r" (==|>) [\d.]+$")


def dashboards():
    return [json.loads(path.read_text()) for path in sorted(ROOT.glob("deploy/grafana/dashboards/*.json"))]


def panel_queries():
    """With Grafana's variables filled in."""
    return {
        (panel["title"], board["uid"], target["refId"]): target["expr"]
        .replace("$__rate_interval", "1m")
        .replace("$signal", "violence")
        for board in dashboards()
        for panel in board["panels"]
        for target in panel["targets"]
    }


def rules():
    files = (yaml.safe_load(path.read_text()) for path in ROOT.glob("deploy/prometheus/*rules.yml"))
    return {rule["alert"]: rule for file in files for group in file["groups"] for rule in group["rules"]}


def questions(cluster):
    """Each panel's query, each rule without its threshold, and each series that either names.

    A rule's own answer is empty while all is well, which a misspelt metric would be too.
    """
    whole = [*panel_queries().values(), *(_THRESHOLD.sub("", rule["expr"]) for rule in rules().values())]
    whole = [query for query in whole if bool(CLUSTER_ONLY.search(query)) == cluster]
    series = {selector for query in whole for selector in _SELECTOR.findall(query)}
    return series | {query for query in whole if not query.startswith("absent")}


class Prometheus:
    """`targets` has a loopback port for each compose service, in place of its name in DNS."""

    def __init__(self, folder, targets):
        assert shutil.which("prometheus"), "Install Prometheus, as with `apt-get install prometheus`."
        shutil.copytree(ROOT / "deploy/prometheus", folder)
        places = {"/run/tocsin": folder, "/etc/prometheus": folder, "=/prometheus": f"={folder}/data", "$$": "$"}

        def here(text):
            return re.sub("|".join(map(re.escape, places)), lambda found: str(places[found[0]]), text)

        config = yaml.safe_load(here((folder / "prometheus.yml").read_text()))
        config["global"] = dict.fromkeys(config["global"], "1s")
        (job,) = config["scrape_configs"]
        assert targets.keys() <= {name for found in job.pop("dns_sd_configs") for name in found["names"]}
        job["static_configs"] = [
            {"targets": [f"127.0.0.1:{port}"], "labels": {"__meta_dns_name": name}} for name, port in targets.items()
        ]
        (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
        service = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]["prometheus"]
        address = f"127.0.0.1:{free_port()}"
        self._command = [*map(here, service["entrypoint"]), *service["command"], f"--web.listen-address={address}"]
        self._client = httpx.Client(base_url=f"http://{address}", trust_env=False, timeout=60)

    def get(self, path, **parameters):
        return self._client.get(f"/api/v1/{path}", params=parameters).raise_for_status().json()["data"]

    def ask(self, query):
        """The labels and value of each series that has a number."""
        rows = ((row["metric"], float(row["value"][1])) for row in self.get("query", query=query)["result"])
        return [(labels, value) for labels, value in rows if math.isfinite(value)]

    def require_answers(self, queries):
        left = set(queries)

        def answered():
            left.difference_update([query for query in left if self.ask(query)])
            return not left

        try:
            wait_for(answered, every_s=0.3)
        finally:
            assert not left

    def _ready(self):
        assert self._process.poll() is None
        try:
            return self._client.get("/-/ready").is_success
        except httpx.TransportError:
            return False

    def __enter__(self):
        self._process = subprocess.Popen([*self._command, "--log.level=warn"], env=os.environ | {"TOKEN": TOKEN})
        try:
            wait_for(self._ready)
        except AssertionError:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        self._process.kill()
        self._process.wait()
        self._client.close()
