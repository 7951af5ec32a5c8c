import gzip
import random
import signal

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.streams.collectors.servers import skeet
from tests.support import Tocsin, append, stored_posts, wait_for, write_csv
from tocsin.app import parts
from tocsin.app.replay import replay
from tocsin.app.scenario import generate
from tocsin.settings import load_settings
from tocsin.store.connection import connect
from tocsin.store.embedded import embedded_server
from tocsin.store.store import open_store
from tocsin.tables import ReadOptions

ROWS = random.Random(1).sample(generate(1), 500)


def on_disk(cli):
    return b"".join(path.read_bytes() for path in cli.data_dir.rglob("*") if path.is_file())


@pytest.fixture(scope="module")
def straight(tmp_path_factory):
    """One plain replay, for the others to equal."""
    folder = tmp_path_factory.mktemp("straight")
    cli = Tocsin(folder / "data")
    cli.file = write_csv(folder / "posts.csv", ROWS)
    cli.account = cli.replay(cli.file)
    assert cli.account["counted"] > 200
    return cli


def test_the_account_adds_up(cli, tmp_path):
    rows = [
        "2015-11-13T21:30Z,a,Gunmen kill dozens in Paris,,",
        "2015-11-13T21:30Z,a,Gunmen kill dozens in Paris,,",
        "2015-11-13T21:40Z,b,Shooting and explosions reported here with many dead,48.8566,2.3488",
        "2015-11-13T21:50Z,c,Good night all,,",
        "2015-11-13T21:50Z,c,Good night all,,",
        "2015-11-13T22:00Z,d,Harvest begins in Syria,,",
        "2015-11-13T22:10Z,e,,,",
        "yesterday,f,Hello,,",
    ]
    file = tmp_path / "posts.csv"
    file.write_text("\n".join(["time,author,text,lat,lon", *rows]))
    account = cli.replay(file)
    assert [account[name] for name in ("read", "counted", "duplicate", "unplaced", "too_coarse")] == [8, 2, 2, 1, 1]
    assert (account["rejected"], account["skipped"]) == ({"unreadable time": 1}, {"no text": 1})
    top = account["top_places"][0]
    assert (top["signal"], top["place"], top["week"], top["voices"]) == ("violence", "Paris, FR", "2015-W46", 2)

    again = cli("replay", file)
    assert "duplicate 6" in " ".join(again.stdout.split())
    assert "row 8 (line 9): unreadable time" in again.stderr
    assert "yesterday" not in again.stderr


@settings(max_examples=5)
@given(st.randoms(use_true_random=True), st.sampled_from([1, 7, 64, 4096]), st.integers(1, 3))
def test_order_batch_size_and_repeats_change_nothing(tmp_path_factory, straight, rng, batch_size, files):
    folder = tmp_path_factory.mktemp("shuffled")
    rows = ROWS + rng.sample(ROWS, 100)
    rng.shuffle(rows)
    paths = [write_csv(folder / f"{part}.csv", rows[part::files]) for part in range(files)]
    chosen = load_settings(data_dir=folder, batch_size=batch_size)
    with parts.store(chosen) as store:
        account = replay(paths, ReadOptions(), store, chosen)
    assert account.duplicate == straight.account["duplicate"] + 100
    assert Tocsin(folder).cells() == straight.cells()


@pytest.mark.parametrize("victims", ["command", "command and server", "interrupt"])
def test_a_replay_killed_halfway_is_finished_by_the_next(cli, straight, services, victims):
    (services.folder / "slow").touch()
    with embedded_server(cli.data_dir / "store") as url, open_store(cli.data_dir) as store, connect(url) as client:
        with services.start(cli, "replay", straight.file, "--batch-size", 2) as process:
            wait_for(lambda: stored_posts(store) > 50, every_s=0.005)
            process.send_signal(signal.SIGINT if victims == "interrupt" else signal.SIGKILL)
            if victims == "command and server":
                psutil.Process(client.info("server")["process_id"]).kill()
        assert process.returncode in (-9, 130)
    assert 0 < cli.replay(straight.file)["counted"] < straight.account["counted"]
    assert cli.cells() == straight.cells()


def test_an_operators_redis_and_standard_input_give_the_same_cells(tmp_path, valkey, straight):
    with valkey() as server:
        cli = Tocsin(tmp_path / "data", TOCSIN_REDIS=server.url)
        cli.replay("-", stdin=straight.file.read_text())
        assert cli.cells() == straight.cells()
    assert not (tmp_path / "data/store").exists()


def test_another_model_names_its_own_signals_and_cannot_mix_in(cli, straight, tiny_classifier, tmp_path):
    model = ("--model", tiny_classifier(labels=("pre7geo10", "=1+1")), "--device", "cpu-fp32")
    before = straight.cells()
    assert "another store" in straight("replay", straight.file, *model, status=2).stderr
    assert straight.cells() == before
    cli.replay(straight.file, *model)
    assert {"pre7geo10_mean", "'=1+1_voices"} < set(cli.rows()[0])
    assert b"tocsin:evidence" not in on_disk(cli), "every post gets one of its two classes"


def test_the_store_holds_no_names_and_no_calm_text(straight):
    held = on_disk(straight)
    assert b"tocsin:evidence" in held
    assert b"exercise-" not in held
    assert b"bakery" not in held


def test_a_replayed_deletion_erases_the_text_from_disk(cli, tmp_path):
    cli.replay(append(tmp_path / "posts.jsonl", [skeet("Gunmen killed nine people in Aleppo", rkey="a")]))
    assert b"tocsin:evidence" in on_disk(cli)
    assert cli.replay(append(tmp_path / "gone.jsonl", [skeet(rkey="a", operation="delete")]))["skipped"] == {
        "deletion": 1
    }
    assert b"tocsin:evidence" not in on_disk(cli)
    assert cli.rows()[0]["violence_voices"] == "1"


def test_posts_before_the_damage_in_a_file_are_kept(cli, tmp_path):
    rng = random.Random(0)
    rows = "".join(f"2016-01-01,Fog in Paris,{n},{rng.randbytes(2000).hex()}\n" for n in range(1000))
    file = tmp_path / "posts.csv.gz"
    file.write_bytes(gzip.compress(f"time,text,id,other\n{rows}".encode())[:-200_000])
    message = cli("replay", file, status=2).stderr
    (row,) = cli.rows()
    assert int(row["posts"]) > 800
    assert "cut off or damaged" in message
    assert f"The {row['posts']} posts before it are in the store" in message
