import httpx

from tests.cluster.test_workers import topic_bytes
from tests.support import free_port, healthy, wait_for
from tests.web.api.served import post
from tocsin.agents.failures import Patience
from tocsin.app import parts
from tocsin.streams import envelopes


def test_serve_answers_once_kafka_has_the_posts_and_reports_missing_workers(node, cluster, services):
    services.start(node, "serve", "--port", port := free_port())
    wait_for(lambda: healthy(port))
    with httpx.Client(base_url=f"http://127.0.0.1:{port}/api/v1", timeout=120) as http:
        answer = http.post("/posts", json=post(author="a-witness"))
        assert (answer.status_code, answer.json()["accepted"], answer.json()["outcomes"]) == (202, 1, None)
        (published,) = envelopes.decode(topic_bytes(node, "posts")).posts
        assert published.author == parts.hasher(node.settings).author("table", "a-witness")
        Patience(60)(lambda: cluster.topics.workers("locate"))  # a new broker has no coordinator yet
        assert "Start `tocsin worker locate`" in http.get("/pipeline").text
