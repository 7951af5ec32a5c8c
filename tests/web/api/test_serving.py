"""The real commands, with the real dashboard."""

import re
import signal
import socket
import threading
from pathlib import Path

import httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support import json_lines, listening, wait_for
from tests.web.api.served import post
from tocsin.app import serving
from tocsin.errors import InputError
from tocsin.settings import load_settings
from tocsin.store import watch
from tocsin.store.lease import is_held
from tocsin.store.store import open_store


def address(process):
    return wait_for(lambda: re.search(r"Serving on (\S+)", process.log.read_text()))[1]


def test_serve_needs_no_model_or_detector_until_it_is_sent_posts(cli, services, scorer):
    process = services.start(cli, "serve", "--port", 0)
    with httpx.Client(base_url=(url := address(process)), timeout=120) as http:
        assert [http.get(path).status_code for path in ("/healthz", "/", "/api/v1/cells", "/metrics")] == [200] * 4
        assert listening(process) == {("127.0.0.1", http.base_url.port)}
        assert not re.search("torch|openvino", Path(f"/proc/{process.pid}/maps").read_text())
        assert not http.get("/api/v1/feeds").json()["detecting"]

        secret = cli("tokens", "create", "feeder", "--role", "ingest").stdout.strip()
        assert http.get("/").headers["location"].startswith("/signin")
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"ws{url[4:]}/_nicegui_ws/socket.io/?EIO=4&transport=websocket", proxy=None).close()
        http.headers["Authorization"] = f"Bearer {secret}"
        assert http.post("/api/v1/posts", json=post()).json()["outcomes"] == {"counted": 1}
        with open_store(cli.data_dir) as store:
            wait_for(lambda: is_held(store, watch.JOB))
        cli("tokens", "revoke", "feeder")
        assert http.post("/api/v1/posts", json=post()).status_code == 401
    assert [one["state"] for one in json_lines(cli("tokens", "list", "--format", "jsonl").stdout)] == ["revoked"]
    assert [one["action"] for one in json_lines(cli("audit", "--format", "jsonl").stdout)] == [
        "token.create",
        "token.revoke",
    ]
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 0
    assert not [word for word in (secret, "Aleppo", "Traceback") if word in services.logs()]


def test_run_with_no_source_takes_posts_and_outlives_its_redis(cli, services, valkey, scorer):
    with valkey() as redis:
        process = services.start(cli, "run", "--port", 0, TOCSIN_REDIS=redis.url)
        with httpx.Client(base_url=address(process), timeout=120) as http:
            assert http.post("/api/v1/posts", json=post()).json()["outcomes"] == {"counted": 1}
            wait_for(lambda: http.get("/api/v1/feeds").json()["detecting"])
            redis.kill()
            health = http.get("/healthz")
            assert (health.status_code, "redis://" in health.text) == (503, False)
            redis.start()
            wait_for(lambda: http.get("/healthz").is_success)
            with http.stream("GET", "/api/v1/events") as events:
                process.terminate()
                assert b"ready" in events.read()
        assert process.wait(30) == 0


@pytest.mark.parametrize(
    ("host", "remedy"), [("0.0.0.0", "tocsin tokens create"), ("127.0.0.1", "another with --port")]
)
def test_it_does_not_start_on_a_busy_port_or_beyond_loopback_with_no_token(store, host, remedy):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        settings = load_settings(host=host, port=taken.getsockname()[1])
        with pytest.raises(InputError, match=remedy), serving.web(store, settings, threading.Event()):
            pass
