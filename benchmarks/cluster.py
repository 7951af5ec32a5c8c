"""The cluster on real Kafka and Redis: `python -m benchmarks.cluster`, after `make test-cluster` has fetched Kafka."""

import json
import re
import secrets
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, closing, contextmanager
from itertools import cycle, islice
from pathlib import Path
from urllib.request import urlopen

import psutil
import typer
from kafka import KafkaAdminClient, KafkaProducer

from benchmarks.sample import DATA, archive_rows, print_table
from tests.cluster.broker import Broker
from tests.support import RedisServer, Tocsin, free_port, healthy, metrics, wait_for, write_csv
from tocsin.agents.failures import Patience
from tocsin.agents.health import Health
from tocsin.app import parts, wiring
from tocsin.app.collecting import Feeder
from tocsin.records import Clues
from tocsin.settings import load_settings
from tocsin.streams.collectors.base import Chunk
from tocsin.streams.items import TABLE, Entry
from tocsin.weeks import now_ms

WORKERS = ("locate", "second locate", "score", "aggregate")


class Source:
    """Real posts, dated now, at a steady rate or else as fast as they are taken."""

    name = source = "benchmark"

    def __init__(self, rows, posts, per_s=None):
        self._rows, self._posts, self._per_s = cycle(rows), posts, per_s

    def read(self, cursor, stop):
        began, sent = time.perf_counter(), 0
        while sent < self._posts:
            due = 1000 if self._per_s is None else int((time.perf_counter() - began) * self._per_s) - sent
            now = now_ms()
            items = [
                Entry(
                    source=TABLE,
                    id=f"{began}-{number}",
                    time_ms=now,
                    author=row["author_id"],
                    text=row["content"],
                    clues=Clues(lang=row["language"]),
                )
                for number, row in enumerate(islice(self._rows, min(due, self._posts - sent)), sent)
            ]
            sent += len(items)
            yield Chunk(items, [], None)
            if self._per_s:
                time.sleep(0.05 - (time.perf_counter() - began) % 0.05)
        self.achieved_per_s = sent / (time.perf_counter() - began)


class Rig:
    """One cluster, with topics and a Redis of its own."""

    def __init__(self, stack, broker):
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.redis = stack.enter_context(RedisServer("redis-server", self.folder / "redis"))
        chosen = {
            "kafka": broker.address,
            "kafka_prefix": f"b{secrets.token_hex(4)}",
            "redis": self.redis.url,
            "hash_key": "k" * 32,
            "kafka_session_s": "60",  # workers are suspended while their topic fills
        }
        self.cli = Tocsin(self.folder / "node", **{f"TOCSIN_{name.upper()}": value for name, value in chosen.items()})
        self.settings = load_settings(data_dir=self.cli.data_dir, **chosen)

    def collect(self, source):
        with parts.store(self.settings) as store, wiring.cluster(self.settings, Patience(30)) as cluster:
            Feeder(source, cluster.publish, store, self.settings, Health(1)).run(threading.Event(), Patience())

    @contextmanager
    def workers(self, scoring):
        """A process for each stage, and two for locating where that is the slowest. Yields their metrics ports."""
        ports = {stage: free_port() for stage in WORKERS if not (scoring and stage == "second locate")}
        module = "tocsin" if scoring else "benchmarks.cluster_parts"
        self.processes = {
            stage: self.cli.start("worker", stage.split()[-1], "--metrics-port", port, module=module)
            for stage, port in ports.items()
        }
        try:
            wait_for(lambda: all(map(healthy, ports.values())), every_s=0.2)
            yield ports
        finally:
            for process in self.processes.values():
                process.terminate()
                process.wait()


def stored(ports):
    # Parsing every metric five times a second would take CPU from the workers.
    with urlopen(f"http://127.0.0.1:{ports['aggregate']}/metrics") as answer:
        found = re.search(rb'tocsin_posts_total{stage="aggregate"} (\S+)', answer.read())
    return float(found[1]) if found else 0


def bare_rate(rig, broker, rows, posts):
    topic = f"bare{secrets.token_hex(4)}"
    with closing(KafkaAdminClient(bootstrap_servers=broker.address)) as admin:
        admin.create_topics({topic: {"num_partitions": 6, "replication_factor": 1}}, wait_for_metadata=True)
    with closing(KafkaProducer(bootstrap_servers=broker.address, linger_ms=50, batch_size=1 << 18)) as producer:
        for row in rows[:posts]:
            producer.send(topic, json.dumps(row, ensure_ascii=False).encode())
    process = rig.cli.start(
        "bare", broker.address, topic, posts, module="benchmarks.cluster_parts", stdout=subprocess.PIPE
    )
    return float(process.communicate()[0])


def drain_rate(rig, broker, rows, posts, scoring):
    """Like the bare agent: from a full topic, after the first tenth. Also CPU microseconds a post, by process."""
    with rig.workers(scoring) as ports:
        members = rig.processes | {"Redis": rig.redis.process, "Kafka": broker.process}
        watched = {name: psutil.Process(process.pid) for name, process in members.items()}
        locators = [process for name, process in watched.items() if name.endswith("locate")]
        for process in locators:
            process.suspend()
        rig.collect(Source(rows, posts))
        for process in locators:
            process.resume()

        def reading(at_least):
            done = wait_for(lambda: (count := stored(ports)) >= at_least and count, 600, every_s=0.2)
            return done, time.perf_counter(), {name: sum(one.cpu_times()[:2]) for name, one in watched.items()}

        (first, began, before), (last, ended, after) = reading(posts // 10), reading(posts)
        costs = {name: (after[name] - before[name]) * 1e6 / (last - first) for name in watched}
        return (last - first) / (ended - began), costs


def latency(rig, rows, per_s, scoring, seconds=20):
    """The rate achieved, and the bounds of the histogram buckets that hold the median and the 99th percentile."""
    with rig.workers(scoring) as ports:
        rig.collect(Source(rows[-20_000:], warm_up := int(per_s * 3), per_s))
        wait_for(lambda: stored(ports) >= warm_up)
        before = metrics(ports["aggregate"])
        rig.collect(source := Source(rows, posts := int(per_s * seconds), per_s))
        wait_for(lambda: stored(ports) >= warm_up + posts)
        after = metrics(ports["aggregate"])
    buckets = {
        float(key[1]): count - before[key] for key, count in after.items() if key[0] == "tocsin_latency_seconds_bucket"
    }
    bounds = [
        min(bound for bound, count in buckets.items() if count >= share * max(buckets.values()))
        for share in (0.5, 0.99)
    ]
    return source.achieved_per_s, *bounds


def parity(rig, rows):
    file = write_csv(rig.folder / "posts.csv", rows)
    embedded = Tocsin(rig.folder / "embedded")
    counted = embedded.replay(file)["counted"]
    with rig.workers(scoring=True):
        rig.cli.replay(file)
    same = rig.cli.cells() == embedded.cells()
    print(f"`cells` is identical in both modes on {len(rows):,} real posts ({counted:,} counted): {same}\n")


def main(data: Path = DATA, posts: int = 400_000, only: str = ""):
    rows = archive_rows(data)
    with ExitStack() as stack:
        broker = stack.enter_context(Broker(Path(stack.enter_context(tempfile.TemporaryDirectory()))))
        if only in ("", "parity"):
            parity(Rig(stack, broker), rows[:: len(rows) // 50_000][:50_000])
        if only == "parity":
            return
        bare = bare_rate(Rig(stack, broker), broker, rows, posts // 2)
        table = [["Bare faust agent, one post a record, no work", f"{bare:,.0f}", "1.0x", "", ""]]
        for scoring, label in ((False, "Three stages and Redis, scoring left out"), (True, "The same with the model")):
            rate, costs = drain_rate(Rig(stack, broker), broker, rows, posts // 8 if scoring else posts, scoring)
            print(f"{label}, CPU µs a post: " + ", ".join(f"{name} {cost:.1f}" for name, cost in costs.items()))
            if only == "rate":
                print(f"{rate:,.0f} against {bare:,.0f}")
                return
            load, median, p99 = latency(Rig(stack, broker), rows, rate / 2, scoring)
            table.append([label, f"{rate:,.0f}", f"{rate / bare:.1f}x", f"{load:,.0f}", f"≤ {median:g} / ≤ {p99:g}"])
        print_table(["Path", "Posts/s", "Against bare", "Half load", "Latency there, median / p99 (s)"], table)


if __name__ == "__main__":
    typer.run(main)
