import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.support import MODEL, scored, write
from tocsin.errors import StoreError, UnavailableError
from tocsin.store.connection import connect
from tocsin.store.embedded import embedded_server
from tocsin.store.store import open_store


def process(url):
    with connect(url) as client:
        return psutil.Process(client.info("server")["process_id"])


def gone(server):
    return not server.is_running() or server.status() == psutil.STATUS_ZOMBIE or not server.open_files()


@pytest.mark.parametrize("name", ["short", "a long name with spaces, ü, % and ? " * 4])
def test_commands_share_one_private_server_and_the_last_one_out_stops_it(tmp_path, name):
    folder = tmp_path / name
    with embedded_server(folder) as url:
        server = process(url)
        with embedded_server(folder) as again:
            assert process(again) == server
        assert not gone(server)
        assert server.net_connections("inet") == []
        assert folder.stat().st_mode & 0o077 == 0
    assert gone(server)


def test_an_orphan_is_adopted(tmp_path):
    script = "import os, pathlib, sys; from tocsin.store.embedded import embedded_server as serve\n"
    script += "with serve(pathlib.Path(sys.argv[1])) as url: print(url, flush=True); os.kill(os.getpid(), 9)"
    orphan = process(
        subprocess.run([sys.executable, "-c", script, tmp_path], stdout=subprocess.PIPE, text=True).stdout.strip()
    )
    with embedded_server(tmp_path) as url:
        assert process(url) == orphan
    assert gone(orphan)


def test_what_was_acknowledged_survives_the_servers_death(tmp_path):
    with open_store(tmp_path) as store, embedded_server(tmp_path / "store") as url:
        writer = store.writer("key")
        write(writer, [scored(1)])
        process(url).kill()
        with pytest.raises(UnavailableError, match="unreachable"):
            write(writer, [scored(2)])
    with open_store(tmp_path) as store:
        assert write(store.writer("key"), [scored(1), scored(2)]) == {"duplicate": 1, "counted": 1}


def test_commands_may_come_and_go_at_once(tmp_path):
    def visit(key):
        with open_store(tmp_path) as store:
            write(store.writer("key"), [scored(key)])

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(visit, range(30)))
    with open_store(tmp_path) as store:
        assert store.cells("2015-W46", MODEL)[0].posts == 30


def test_a_damaged_store_is_reported_and_left_as_it_is(tmp_path):
    with open_store(tmp_path) as store:
        write(store.writer("key"), [scored(1)])
    (log,) = tmp_path.glob("store/appendonlydir/*.incr.aof")
    log.write_bytes(damaged := b"damage" + log.read_bytes())
    with pytest.raises(StoreError, match=r"valkey\.log"), open_store(tmp_path):
        pass
    assert log.read_bytes() == damaged
