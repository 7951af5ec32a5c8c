"""Helpers that tests in several folders share."""

import csv
import io
import json
import os
import socket
import subprocess
import sys
import time
from datetime import datetime

import redis

from tocsin.records import Basis, ModelInfo, ScoredPost

MODEL = ModelInfo("test", "0" * 16, {"violence": 0.5, "airstrike": 0.5})
PARIS = 19_998_047


def ms(iso):
    return int(datetime.fromisoformat(iso + "Z").timestamp() * 1000)


def scored(key, when="2015-11-13T21:00", author=1, wording=1, cell=PARIS, scores=(0.9, 0.1), source="table"):
    return ScoredPost(key, source, ms(when), author, wording, cell, Basis.TEXT, scores)


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, patience_s=120, every_s=0.05):
    deadline = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(every_s)
    return result


class Tocsin:
    """The real command, in a process of its own, on one data folder."""

    def __init__(self, data_dir, **env):
        self.data_dir = data_dir
        self.env = {**os.environ, "TOCSIN_DATA_DIR": str(data_dir), **env}

    def start(self, *args, env=None, **options):
        command = [sys.executable, "-m", "tocsin", *map(str, args)]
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
