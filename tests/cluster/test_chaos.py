import json
import os
import random
import subprocess
import threading
from contextlib import suppress
from functools import partial
from itertools import count

from tests.faults import POISON
from tests.support import append, free_port, healthy, recent, stored_posts, wait_for
from tocsin.agents.failures import Patience
from tocsin.app.scenario import generate
from tocsin.errors import UnavailableError

STAGES = ("locate", "score", "aggregate")
SEED = int(os.environ.get("CHAOS_SEED", "0"))


def test_no_fault_loses_a_post_or_counts_one_twice(
    node, cli, broker, redis_server, cluster, shared_store, services, tmp_path
):
    """Posts flow throughout. Only the processes that the test kills are started again: the rest must ride it out."""
    rng, patient = random.Random(SEED), Patience(120)
    rows = recent(generate(SEED))
    feed = append(tmp_path / "feed.jsonl", rows[:1])
    archive = append(tmp_path / "archive.jsonl", generate(SEED + 1)[::3])
    commands = {stage: ("worker", stage) for stage in STAGES} | {"collector": ("collect", "file", feed)}

    def start(name):
        process = services.start(node, *commands[name], "--metrics-port", port := free_port())
        process.ready = partial(healthy, port)
        return process

    running = {name: start(name) for name in commands}
    (services.folder / "poison").touch()
    calm = threading.Event()

    def trickle():
        for number in count():
            append(feed, [{**rows[(number * 3 + at) % len(rows)], "id": f"{number}-{at}"} for at in range(3)])
            if calm.wait(0.05):
                return

    def stored():
        assert {name: process.poll() for name, process in running.items()} == dict.fromkeys(running)
        with suppress(UnavailableError):
            return stored_posts(shared_store)
        return 0

    def flowing():
        """Wait for more posts than were in flight to come through, so that each fault hits a working pipeline."""
        before = wait_for(stored)
        wait_for(lambda: stored() > before + 20)

    def kill(name):
        running[name].kill()
        running[name].wait()
        running[name] = start(name)
        wait_for(running[name].ready)

    def second_worker(stage, leave):
        wait_for(lambda: patient(partial(cluster.topics.workers, stage)) == 1)
        extra = services.start(node, *commands[stage])
        wait_for(lambda: patient(partial(cluster.topics.workers, stage)) == 2)
        flowing()
        leave(extra)

    def restart(server):
        server.kill()
        server.start()

    def scorer_exception():
        (services.folder / "fail-once").touch()
        wait_for(lambda: not (services.folder / "fail-once").exists())

    def poison_post():
        append(feed, [{**rng.choice(rows), "text": f"Shelling in Aleppo {POISON}"}])

    def poison_record(topic):
        patient(partial(cluster.publisher.send, topic, [rng.randbytes(200)]))

    faults = [
        *(partial(kill, name) for name in [*STAGES, *STAGES, "collector", "collector"]),
        *map(partial, [second_worker] * 3, STAGES, [subprocess.Popen.terminate, subprocess.Popen.kill] * 2),
        *[partial(restart, redis_server), partial(restart, broker or redis_server)] * 2,
        *[scorer_exception, poison_post] * 2,
        *(partial(poison_record, topic) for topic in ("posts", "placed", "scored")),
    ]
    rng.shuffle(faults)
    assert len(faults) >= 20

    feeder = threading.Thread(target=trickle)
    feeder.start()
    try:
        wait_for(lambda: all(process.ready() for process in running.values()))
        flowing()
        replay = services.start(node, "replay", archive, "--batch-size", 4, "--format", "jsonl")
        wait_for(lambda: "2026-W02" in shared_store.weeks())
        for fault in faults:
            fault()
            flowing()
    finally:
        calm.set()
        feeder.join()

    assert replay.wait(120) == 0
    account, expected = json.loads(replay.log.read_text().splitlines()[-1]), cli.replay(archive)
    assert [account[name] for name in ("read", "counted", "unplaced", "too_coarse")] == [
        expected[name] for name in ("read", "counted", "unplaced", "too_coarse")
    ]
    total = expected["counted"] + cli.replay(feed)["counted"]
    wait_for(lambda: stored() >= total - 2 and not any(patient(partial(cluster.topics.lag, stage)) for stage in STAGES))
    assert stored() == total - 2, "all but the two poison posts"
    (services.folder / "poison").unlink()
    node("dead-letters", "requeue")
    wait_for(lambda: stored() >= total)
    assert node.cells() == cli.cells()
    print(f"{len(faults)} faults, {total} posts counted")
