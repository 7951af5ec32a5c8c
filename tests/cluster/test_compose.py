"""No Docker engine is used: the file is validated, and its commands are run as processes."""

import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
import yaml

from tests.streams.collectors.servers import Jetstream
from tests.support import free_port, stored_posts, wait_for

FILE = Path(__file__).parents[2] / "docker-compose.yml"
SECRETS = {"TOCSIN_REDIS_PASSWORD": "password", "TOCSIN_HASH_KEY": "k" * 32}


def config(env):
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    command = [*compose, "--file", FILE, "--env-file", FILE.parent / "deploy/env.example", "--profile", "gpu", "config"]
    return subprocess.run(command, env=os.environ | env, capture_output=True, text=True)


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


def test_nothing_is_published_and_every_service_is_watched(composed):
    for service in composed.values():
        assert "ports" not in service
        assert service["healthcheck"]["test"]


def test_each_service_starts_the_real_command_and_passes_its_health_check(composed, node, services, shared_store):
    """Only the addresses are replaced."""
    with Jetstream() as source:
        checks = []
        for name, service in composed.items():
            if service["image"] != "tocsin:local":
                continue
            env = service["environment"] | {key: value for key, value in node.env.items() if key.startswith("TOCSIN_")}
            env |= {"TOCSIN_METRICS_PORT": str(free_port()), "TOCSIN_BLUESKY_URL": source.url}
            if name == "score-gpu" and not shutil.which("nvidia-smi"):
                assert "no CUDA device" in node(*service["command"], env=env, status=2).stderr
            else:
                services.start(node, *service["command"], **env)
                checks.append(([sys.executable, *service["healthcheck"]["test"][2:]], env))
        source.post("Shelling in Aleppo", createdAt=datetime.now(UTC).isoformat())
        wait_for(lambda: stored_posts(shared_store) == 1)
        assert len(checks) >= 4
        wait_for(
            lambda: not any(subprocess.run(check, env=env, capture_output=True).returncode for check, env in checks)
        )
