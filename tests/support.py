"""Helpers that tests in several folders share."""

import csv
import io
import json
import os
import socket
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from urllib.request import urlopen

import psutil
import redis
from prometheus_client.parser import text_string_to_metric_families

from tocsin.agents.imprints import Imprinter
from tocsin.records import Basis, Batch, Clues, ModelInfo, Post, ScoredPost
from tocsin.streams.hashing import Hasher

MODEL = ModelInfo("test", "0" * 16, {"violence": 0.5, "airstrike": 0.5})
PARIS = 19_998_047
_IMPRINTER = Imprinter(Hasher("test"))


def ms(iso):
    return int(datetime.fromisoformat(iso + "Z").timestamp() * 1000)


def scored(key, when="2015-11-13T21:00", author=1, wording=1, cell=PARIS, scores=(0.9, 0.1), **fields):
    return ScoredPost(key, "table", ms(when), author, wording, cell, Basis.TEXT, scores, **fields)


def imprint(text, repost=False):
    """What the score stage keeps of a text, to pass to `scored`."""
    return _IMPRINTER([Post(0, "table", 0, None, text, Clues(), repost=repost)])[0]


def write(writer, posts=(), unplaced=(), model=MODEL, **fields):
    """Store posts as a replay would, unless `fields` say otherwise, and return the tally."""
    header = {"key_fingerprint": "key", "collected_ms": 0, "replayed": True, "cell_deg": 0.05, "model": model}
    return writer.apply(writer.prepare(Batch(scored=list(posts), unplaced=list(unplaced), **header | fields)))


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def free_port():
    """For a minute the kernel gives it to no other test, as it is in TIME_WAIT. A server can still bind it."""
    with socket.create_server(("127.0.0.1", 0)) as probe, socket.create_connection(probe.getsockname()):
        probe.accept()[0].close()
        return probe.getsockname()[1]


def wait_for(condition, patience_s=120, every_s=0.05):
    deadline = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(every_s)
    return result


def stored_posts(store):
    return sum(counts.posts for week, model in store.weeks().items() for counts in store.cells(week, model))


def recent(rows):
    """The same rows, moved to end yesterday, so that a live store takes them."""
    shift = datetime.now(UTC) - timedelta(days=1) - max(datetime.fromisoformat(row["time"]) for row in rows)
    shift -= timedelta(microseconds=shift.microseconds)
    return [{**row, "time": (datetime.fromisoformat(row["time"]) + shift).isoformat()} for row in rows]


def append(path, rows):
    with path.open("a") as file:
        file.write("".join(json.dumps(row) + "\n" for row in rows))
    return path


def metrics(port):
    """By name, and by the value of the label if there is one."""
    with urlopen(f"http://127.0.0.1:{port}/metrics") as answer:
        families = text_string_to_metric_families(answer.read().decode())
        return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def healthy(port):
    try:
        with urlopen(f"http://127.0.0.1:{port}/healthz"):
            return True
    except OSError:
        return False


def listening(process):
    """The addresses on which a process and its children accept connections."""
    family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
    return {tuple(c.laddr) for member in family for c in member.net_connections("inet") if not c.raddr}


class Tocsin:
    """The real command, in a process of its own, on one data folder."""

    def __init__(self, data_dir, **env):
        self.data_dir = data_dir
        self.env = {**os.environ, "TOCSIN_DATA_DIR": str(data_dir), **env}

    def start(self, *args, env=None, module="tocsin", **options):
        command = [sys.executable, "-m", module, *map(str, args)]
        return subprocess.Popen(command, env=self.env | (env or {}), text=True, **options)

    def __call__(self, *args, status=0, stdin="", env=None):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with self.start(*args, env=env, **pipes) as process:
            try:
                out, err = process.communicate(stdin, timeout=600)
            finally:
                process.kill()
        assert "Traceback" not in err, err
        assert process.returncode == status, err
        return subprocess.CompletedProcess(args, status, out, err)

    def replay(self, *args, **options):
        return json.loads(self("replay", *args, "--format", "jsonl", **options).stdout)

    def cells(self):
        return self("cells", "--format", "csv").stdout

    def rows(self):
        return list(csv.DictReader(io.StringIO(self.cells())))


class RedisServer:
    """A server on a loopback port, which keeps its data across `kill` and `start`."""

    def __init__(self, binary, folder, *options):
        folder.mkdir(exist_ok=True)
        port = str(free_port())
        self.url = f"redis://127.0.0.1:{port}"
        self._command = [binary, "--bind", "127.0.0.1", "--port", port, "--dir", folder, "--save", ""]
        self._command += ["--appendonly", "yes", "--appendfsync", "always", *options]

    def _answers(self):
        try:
            with redis.Redis.from_url(self.url, retry=None) as client:
                return client.ping()
        except redis.AuthenticationError:
            return True
        except redis.ConnectionError:
            return False

    def start(self):
        self.process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        wait_for(self._answers)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.kill()
