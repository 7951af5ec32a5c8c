"""No Docker engine is used: the file is validated, and its commands are run as processes."""

import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import httpx
import pytest
import yaml

from tests.prometheus import TOKEN, Prometheus, questions
from tests.streams.collectors.servers import Jetstream
from tests.support import free_port, stored_posts, wait_for

FILE = Path(__file__).parents[2] / "docker-compose.yml"
SECRETS = {
    "TOCSIN_REDIS_PASSWORD": "password",
    "TOCSIN_HASH_KEY": "k" * 32,
    "TOCSIN_ADMIN_TOKEN": "a" * 32,
    "TOCSIN_GRAFANA_PASSWORD": "g" * 32,
    "TOCSIN_METRICS_TOKEN": TOKEN,
}


def config(env):
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    command = [*compose, "--file", FILE, "--env-file", FILE.parent / "deploy/env.example", "--profile", "gpu", "config"]
    return subprocess.run(command, env=os.environ | env, capture_output=True, text=True)


def own(composed):
    return {name: service for name, service in composed.items() if service["image"] == "tocsin:local"}


def port_of(service):
    return "TOCSIN_METRICS_PORT" if service["environment"]["TOCSIN_METRICS_PORT"] else "TOCSIN_PORT"


@pytest.fixture(scope="module")
def composed():
    result = config(SECRETS)
    assert result.returncode == 0, result.stderr
    return yaml.safe_load(result.stdout)["services"]


@pytest.mark.parametrize("missing", SECRETS)
def test_no_secret_has_a_default(missing):
    result = config({name: value for name, value in SECRETS.items() if name != missing})
    assert result.returncode
    assert "set it in .env" in result.stderr


def test_only_what_has_a_login_is_published_and_only_on_loopback():
    written = yaml.safe_load(FILE.read_text())["services"]  # each version of Compose prints a port in its own way
    published = {name: service["ports"] for name, service in written.items() if "ports" in service}
    assert published == {"server": ["127.0.0.1:8000:8000"], "grafana": ["127.0.0.1:3000:3000"]}
    assert "backend" not in written["grafana"]["networks"]


def test_every_service_is_watched(composed):
    assert all(service["healthcheck"]["test"] for service in composed.values())
    (job,) = yaml.safe_load((FILE.parent / "deploy/prometheus/prometheus.yml").read_text())["scrape_configs"]
    scraped = {name: str(found["port"]) for found in job["dns_sd_configs"] for name in found["names"]}
    assert scraped == {name: service["environment"][port_of(service)] for name, service in own(composed).items()}
    assert composed["prometheus"]["environment"]["TOKEN"] == TOKEN


def test_each_service_runs_passes_its_health_check_and_is_scraped(composed, node, services, shared_store, tmp_path):
    """Only the addresses are replaced."""
    with Jetstream() as source:
        checks, ports = [], {}
        for name, service in own(composed).items():
            env = service["environment"] | {key: value for key, value in node.env.items() if key.startswith("TOCSIN_")}
            env |= dict.fromkeys(("TOCSIN_HOST", "TOCSIN_METRICS_HOST"), "127.0.0.1")
            env |= {port_of(service): str(port := free_port()), "TOCSIN_BLUESKY_URL": source.url}
            if name == "score-gpu" and not shutil.which("nvidia-smi"):
                assert "no CUDA device" in node(*service["command"], env=env, status=2).stderr
            else:
                services.start(node, *service["command"], **env)
                checks.append(([sys.executable, *service["healthcheck"]["test"][2:]], env))
                ports[name] = port
        with Prometheus(tmp_path / "prometheus", ports) as prometheus:
            source.post("Shelling in Aleppo", createdAt=datetime.now(UTC).isoformat())
            wait_for(lambda: stored_posts(shared_store) == 1)
            assert len(checks) >= 6
            wait_for(
                lambda: not any(subprocess.run(check, env=env, capture_output=True).returncode for check, env in checks)
            )
            assert {httpx.get(f"http://127.0.0.1:{port}/metrics").status_code for port in ports.values()} == {401}

            prometheus.require_answers([*questions(cluster=True), "count(tocsin_lag_records) >= 3"])
            jobs = {f"tocsin-{name}" for name in ports}
            wait_for(lambda: {labels["job"] for labels, _ in prometheus.ask("up == 1")} == jobs, every_s=0.3)
            wait_for(lambda: not prometheus.ask("ALERTS"), every_s=0.3)
