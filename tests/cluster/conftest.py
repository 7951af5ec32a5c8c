import os
import secrets
import shutil
from contextlib import closing

import pytest
from kafka import KafkaAdminClient

from tests.cluster.broker import Broker
from tests.support import RedisServer, Tocsin
from tocsin.agents.failures import Patience
from tocsin.app import parts, wiring
from tocsin.settings import load_settings


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    """None with TOCSIN_TEST_KAFKA: the tests cannot restart or reconfigure somebody else's broker."""
    if os.environ.get("TOCSIN_TEST_KAFKA"):
        yield None
    else:
        with Broker(tmp_path_factory.mktemp("kafka")) as started:
            yield started


@pytest.fixture
def redis_server(tmp_path):
    assert shutil.which("redis-server"), "Install Redis, as with `apt-get install redis-server`."
    with RedisServer("redis-server", tmp_path / "redis") as server:
        yield server


@pytest.fixture
def node(tmp_path, broker, redis_server, scorer):
    """The command as a cluster's machines run it, on topics of its own. `scorer` fills the model cache first."""
    chosen = {
        "kafka": broker.address if broker else os.environ["TOCSIN_TEST_KAFKA"],
        "kafka_prefix": f"test-{secrets.token_hex(4)}",
        "kafka_session_s": 4 if broker else 6,
        "redis": redis_server.url,
        "hash_key": secrets.token_hex(16),
    }
    cli = Tocsin(tmp_path / "node", **{f"TOCSIN_{name.upper()}": str(value) for name, value in chosen.items()})
    cli.settings = load_settings(data_dir=cli.data_dir, **chosen)
    yield cli
    with closing(KafkaAdminClient(bootstrap_servers=chosen["kafka"])) as admin:
        if own := [topic for topic in admin.list_topics() if topic.startswith(chosen["kafka_prefix"])]:
            admin.delete_topics(own)


@pytest.fixture
def services(node, services):
    """Ends its processes before their topics and their Redis go."""
    return services


@pytest.fixture
def cluster(node):
    with wiring.cluster(node.settings, Patience(60)) as reached:
        yield reached


@pytest.fixture
def shared_store(node):
    with parts.store(node.settings) as store:
        yield store
