from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from tests.support import free_port
from tocsin.agents.health import Health, monitored
from tocsin.errors import InputError
from tocsin.settings import load_settings


def test_a_part_is_healthy_only_while_it_makes_progress():
    now = 0
    health = Health(60, lambda: now)
    health.expect("score")
    assert health.report() == {"score": False}
    health.progress("score")
    now = 59
    assert health.report() == {"score": True}
    now = 61
    assert health.report() == {"score": False}


def test_serving_beyond_loopback_needs_a_token():
    with pytest.raises(InputError, match="TOCSIN_METRICS_TOKEN"):
        monitored(load_settings(metrics_port=free_port(), metrics_host="0.0.0.0")).__enter__()


def test_a_token_once_set_is_required():
    port, token = free_port(), "t" * 16
    with monitored(load_settings(metrics_port=port, metrics_token=token)):
        with pytest.raises(HTTPError, match="401"):
            urlopen(f"http://127.0.0.1:{port}/metrics")
        with urlopen(
            Request(f"http://127.0.0.1:{port}/metrics", headers={"Authorization": f"Bearer {token}"})
        ) as answer:
            assert b"tocsin_lag_records" in answer.read()
