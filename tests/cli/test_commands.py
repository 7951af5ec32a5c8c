import pytest

from tests.support import free_port, json_lines, scored, write
from tocsin.geo.grid import Grid

POSTS = "id,time,text\n007,2016-01-01,Warplanes bombed a market in Aleppo killing ten\n,2016-01-01,Good morning\n"


@pytest.fixture
def posts(tmp_path):
    (tmp_path / "posts.csv").write_text(POSTS)
    return tmp_path / "posts.csv"


def imported(result):
    return {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}


def only_message(result):
    (message,) = [line for line in result.stderr.splitlines() if not line.startswith("Fetching the model")]
    assert result.stdout == ""
    return message


def test_help_loads_nothing_heavy(cli):
    result = cli("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "replay" in result.stdout
    assert "typer" in imported(result)
    assert not {"torch", "faust", "openvino", "numpy", "redis"} & imported(result)


@pytest.mark.usefixtures("scorer")
def test_score_from_a_warm_cache_needs_neither_torch_nor_the_hub(cli, posts):
    result = cli("score", posts, "--device", "cpu", env={"PYTHONPROFILEIMPORTTIME": "1"})
    strike, greeting = json_lines(result.stdout)
    assert (strike["id"], strike["flags"], greeting["id"], greeting["flags"]) == (
        "007",
        ["violence", "airstrike", "negative"],
        "2",
        [],
    )
    assert 0 <= greeting["scores"]["violence"] < strike["scores"]["violence"] <= 1
    assert "openvino" in imported(result)
    assert not {"torch", "huggingface_hub", "openvino_telemetry.main"} & imported(result)


def test_locate(cli):
    placed, unplaced = json_lines(cli("locate", "-", stdin=POSTS).stdout)
    assert (placed["id"], placed["place"], placed["country"], placed["basis"]) == ("007", "Aleppo", "SY", "text")
    assert placed["cell"] == Grid().cell(placed["lat"], placed["lon"])
    assert unplaced == {"id": "2", **dict.fromkeys(("lat", "lon", "cell", "place", "country", "basis"))}


def test_cells_and_export(cli, writer, tmp_path):
    write(
        writer, [scored(1, "2015-11-20T00:05"), scored(2, "2015-11-13T21:05", scores=(0.000012, 0)), scored(3, cell=1)]
    )
    assert cli.cells().splitlines() == [
        "week,cell,lat,lon,posts,authors,violence_mean,violence_flagged,violence_voices,"
        "airstrike_mean,airstrike_flagged,airstrike_voices",
        "2015-W46,1,-89.975,-179.975,1,1,0.9,1,1,0.1,0,0",
        "2015-W46,19998047,48.875,2.325,1,1,0.000012,0,0,0,0,0",
        "2015-W47,19998047,48.875,2.325,1,1,0.9,1,1,0.1,0,0",
    ]
    (row,) = json_lines(cli("cells", "--format", "jsonl", "--from", "2015-11-16").stdout)
    assert (row["week"], row["violence_voices"]) == ("2015-W47", 1)
    assert len({len(line) for line in cli("cells").stdout.splitlines()}) == 1
    assert "holding 2 posts" in cli("export", tmp_path / "a.tif", "--bbox", "-5,42,8,51").stderr
    assert "longitude comes first" in cli("export", tmp_path / "a.zarr", "--bbox", "42,-5,51,8").stderr


def test_a_missing_file_is_named_before_anything_is_stored(cli, posts):
    assert "absent.csv does not exist" in only_message(cli("replay", posts, "absent.csv", status=2))
    assert cli.rows() == []


def test_a_missing_column_is_named_and_cannot_drive_the_terminal(cli):
    message = only_message(
        cli("replay", "-", "--encoding", "utf-8", stdin="time,\x1b[2Jwords\n2016-01-01,a\n", status=2)
    )
    assert "--column text=NAME" in message
    assert "\x1b" not in message


def test_an_unreachable_redis_is_named_without_its_password(cli, posts):
    port = free_port()
    message = only_message(cli("replay", posts, status=2, env={"TOCSIN_REDIS": f"redis://:hunter2@127.0.0.1:{port}"}))
    assert f"127.0.0.1:{port} is unreachable" in message
    assert "hunter2" not in message


def test_a_failed_download_is_explained(cli, posts, tmp_path):
    env = {"HF_ENDPOINT": f"http://127.0.0.1:{free_port()}", "HF_HUB_CACHE": str(tmp_path / "hub")}
    result = cli("score", posts, status=2, env={**env, "TOCSIN_CACHE_DIR": str(tmp_path / "cache")})
    assert "Could not download the model sentence-transformers/" in only_message(result)


@pytest.mark.parametrize(
    ("args", "env", "message"),
    [
        (["--batch-size", "0"], {}, "--batch-size is not valid"),
        ([], {"TOCSIN_LOCATION_ORDER": "text,stars"}, "TOCSIN_LOCATION_ORDER is not valid"),
        ([], {"TOCSIN_REDIS": "localhost"}, "not a Redis URL"),
        ([], {"TOCSIN_REDIS": "redis://127.0.0.1:1?colour=red"}, "not a Redis URL"),
        (["--column", "Body"], {}, "must look like text=Body"),
        (["--column", "words=Body"], {}, 'no field "words"'),
        (["--encoding", "runes"], {}, 'no "runes"'),
    ],
)
def test_a_bad_option_or_setting_is_named(cli, posts, args, env, message):
    assert message in only_message(cli("replay", posts, *args, env=env, status=2))
