import random
import struct
import time
from contextlib import closing

import psutil
import pytest
from kafka import KafkaAdminClient, KafkaConsumer, TopicPartition
from kafka.admin import ConfigResource, ConfigResourceType

from tests.cluster.broker import PASSWORD, USER
from tests.faults import POISON
from tests.support import (
    MODEL,
    append,
    free_port,
    healthy,
    json_lines,
    listening,
    metrics,
    recent,
    scored,
    stored_posts,
    wait_for,
)
from tocsin.agents.ledger import Ledger
from tocsin.app import parts
from tocsin.app.scenario import generate
from tocsin.errors import StageError
from tocsin.records import Batch, Clues, Post
from tocsin.streams import envelopes
from tocsin.weeks import now_ms

ROWS = random.Random(2).sample(generate(2), 1500)
OUTCOMES = ("read", "counted", "duplicate", "unplaced", "too_coarse", "rejected", "skipped", "top_places", "models")


def topic_bytes(node, name):
    with closing(KafkaConsumer(bootstrap_servers=node.settings.kafka, consumer_timeout_ms=1500)) as consumer:
        topic = f"{node.settings.kafka_prefix}.{name}"
        consumer.assign([TopicPartition(topic, number) for number in consumer.partitions_for_topic(topic)])
        consumer.seek_to_beginning()
        return b"".join(record.value for record in consumer)


def test_a_cluster_stores_what_embedded_mode_does(node, cli, services, tmp_path, tiny_classifier):
    witness = {"time": "2026-01-06T10:00Z", "author": "a-witness", "text": "Quiet here", "lat": 33.51234, "lon": 36.3}
    file = append(tmp_path / "posts.jsonl", [*ROWS, *ROWS[:50], witness, {"time": "soon", "text": "x"}])
    port = free_port()
    worker = services.start(node, "worker", "all", "--metrics-port", port)
    account, embedded = node.replay(file, "--batch-size", 200), cli.replay(file)
    assert node.cells() == cli.cells()
    assert [account[name] for name in OUTCOMES] == [embedded[name] for name in OUTCOMES]
    assert account["counted"] > 800
    assert node.replay(file)["counted"] == 0

    wait_for(lambda: healthy(port))
    assert listening(worker) == {("127.0.0.1", port)}
    seen = metrics(port)
    assert seen["tocsin_outcomes_total", "counted"] == account["counted"]
    assert 0.5 < seen[("tocsin_placed_posts_total",)] / seen["tocsin_posts_total", "locate"] < 0.8
    assert seen[("tocsin_latency_seconds_count",)] == seen["tocsin_batch_posts_count", "aggregate"] > 8
    assert {row["status"] for row in json_lines(node("doctor", "--format", "jsonl").stdout)} == {"ok"}

    exact = struct.pack(">d", witness["lat"])
    posts, placed, results = (topic_bytes(node, name) for name in ("posts", "placed", "scored"))
    assert b"a-witness" not in posts
    assert (exact in posts, exact in placed) == (True, False)
    assert (b"Quiet here" in placed, b"Quiet here" in results) == (True, False)

    worker.terminate()
    assert worker.wait(10) == 0
    before = node.cells()
    other = services.start(node, "worker", "all", "--model", tiny_classifier(), "--device", "cpu-fp32")
    assert "cannot mix two models" in node("replay", file, status=2).stderr
    assert node.cells() == before
    assert other.poll() is None
    assert listening(other) == set()


def test_topics_are_made_as_promised_and_doctor_says_what_is_missing(node, cluster):
    assert (len(cluster.topics.positions("score")), cluster.topics.misconfigured()) == (6, [])
    with closing(KafkaAdminClient(bootstrap_servers=node.settings.kafka)) as admin:
        topic = cluster.connection.topic("posts")
        admin.alter_configs([ConfigResource(ConfigResourceType.TOPIC, topic, {"retention.ms": "-1"})])
    wait_for(cluster.topics.misconfigured)
    report = node("doctor", status=1).stdout
    assert "retention.ms=-1, not 259200000" in report
    assert "Start `tocsin worker score`" in report


def test_a_stalled_scorer_shows_as_lag_in_flat_memory_and_still_stops(node, cluster, services):
    port, fingerprint = free_port(), parts.hasher(node.settings).fingerprint()
    worker = services.start(node, "worker", "score", "--metrics-port", port, TOCSIN_STALL_S="3")
    wait_for(lambda: healthy(port))
    (services.folder / "stall").touch()
    post = Post(1, "table", now_ms(), None, "x" * 100_000, Clues())
    record = envelopes.encode(Batch(key_fingerprint=fingerprint, collected_ms=now_ms(), posts=[post]))

    def resident_mb_at(lag):
        cluster.publisher.send("placed", [record] * (lag - cluster.topics.lag("score")))
        wait_for(lambda: metrics(port)["tocsin_lag_records", "score"] == lag and not healthy(port))
        time.sleep(3)  # room for an unbounded consumer to fetch it all
        return psutil.Process(worker.pid).memory_info().rss / 1e6

    assert -resident_mb_at(1000) + resident_mb_at(3000) < 30, "200 MB more were waiting"
    worker.terminate()
    assert worker.wait(10) == 0
    assert cluster.topics.lag("score") == 3000


def test_dead_letters_are_listed_without_text_and_requeued(node, cli, cluster, services, shared_store, tmp_path):
    rows = recent(ROWS[:60])
    file = append(tmp_path / "feed.jsonl", [*rows, {**rows[0], "text": f"Shelling in Aleppo {POISON}"}])
    expected = cli.replay(file)["counted"]
    (services.folder / "poison").touch()
    cluster.publisher.send("posts", [b"\xc1 no batch"])
    services.start(node, "worker", "all")
    collector = services.start(node, "collect", "file", file)
    wait_for(lambda: stored_posts(shared_store) == expected - 1)
    assert listening(collector) == set()

    listed = node("dead-letters", "list", "--format", "jsonl").stdout
    assert sorted((letter["stage"], letter["reason"].split()[0]) for letter in json_lines(listed)) == [
        ("locate", "not"),
        ("score", "ValueError"),
    ]
    assert POISON not in listed + services.logs()
    (services.folder / "poison").unlink()
    assert node("dead-letters", "requeue").stdout == "Requeued 2.\n"
    wait_for(lambda: node.cells() == cli.cells())
    assert [letter.stage for letter in wait_for(lambda: list(cluster.letters.pending()))] == ["locate"]


def test_a_run_of_bad_records_stops_the_stage_and_keeps_the_rest(node, cluster, services):
    cluster.publisher.send("posts", [b"junk"] * 30)
    worker = services.start(node, "worker", "locate")
    assert worker.wait(60) == 1
    assert "more than 20 records in a row" in worker.log.read_text()
    assert cluster.topics.lag("locate") >= 10


def test_a_scorer_with_another_key_stops_before_it_miscounts(node, cluster, services):
    cluster.publisher.send("placed", [envelopes.encode(Batch(key_fingerprint="another", collected_ms=0))])
    assert services.start(node, "worker", "score").wait(60) == 2
    assert "TOCSIN_HASH_KEY is not the one" in services.logs()
    assert cluster.topics.lag("score") == 1


def test_a_batch_from_a_misconfigured_worker_does_not_block_the_rest(node, cluster, services, shared_store):
    header = {"key_fingerprint": parts.hasher(node.settings).fingerprint(), "collected_ms": 0, "model": MODEL}
    batches = [Batch(**header, cell_deg=size, scored=[scored(1)], replayed=True) for size in (0.1, 0.05)]
    cluster.publisher.send("scored", map(envelopes.encode, batches))
    services.start(node, "worker", "aggregate")
    wait_for(lambda: stored_posts(shared_store) == 1 and not cluster.topics.lag("aggregate"))
    assert [letter.reason for letter in cluster.letters.pending()] == ["made with another model, grid or key"]
    assert "cells of 0.05°, not 0.1°" in services.logs()


def test_the_ledger_refuses_to_pass_a_record_and_reports_expired_ones(node, cluster, caplog):
    cluster.publisher.send("posts", [b"x"] * 60)
    partition, position = max(cluster.topics.positions("locate").items(), key=lambda item: item[1].end)
    ledger = Ledger("locate", cluster.topics)
    for offset in (0, 1, 0, 2):
        ledger.admit(partition, offset)
    with pytest.raises(StageError, match=r"offset 4 of partition \d before offset 3"):
        ledger.admit(partition, 4)
    with closing(KafkaAdminClient(bootstrap_servers=node.settings.kafka)) as admin:
        admin.delete_records({TopicPartition(cluster.connection.topic("posts"), partition): 8})
    ledger.admit(partition, 8)
    assert position.end > 8
    assert "5 records expired" in caplog.text


def test_tls_and_sasl_reach_both_clients(node, broker, services, tmp_path):
    if broker is None:
        pytest.skip("needs the tests' own broker")
    node.env |= {"TOCSIN_KAFKA": broker.secure_address, "TOCSIN_KAFKA_CA_FILE": str(broker.ca_file)}
    node.env |= {"TOCSIN_KAFKA_USERNAME": USER, "TOCSIN_KAFKA_PASSWORD": PASSWORD}
    file = append(tmp_path / "posts.jsonl", ROWS[:40])
    services.start(node, "worker", "all")
    assert node.replay(file)["counted"] > 10
    for wrong in ({"TOCSIN_KAFKA_PASSWORD": "wrong"}, {"TOCSIN_KAFKA_CA_FILE": "", "TOCSIN_KAFKA_TLS": "1"}):
        assert f"Kafka at {broker.secure_address}" in node("replay", file, env=wrong, status=2).stderr


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"TOCSIN_KAFKA": f"127.0.0.1:{free_port()}"}, "is unreachable"),
        ({"TOCSIN_KAFKA": ""}, "This needs a cluster"),
        ({"TOCSIN_REDIS": ""}, "A cluster needs both"),
        ({"TOCSIN_HASH_KEY": ""}, "Set TOCSIN_HASH_KEY everywhere"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_worker_names_what_it_lacks(node, wrong, message):
    *waiting, line = node("worker", "aggregate", env=wrong, status=2).stderr.splitlines()
    assert ["Trying again" in said for said in waiting] == [True] * (message == "is unreachable")
    assert message in line
