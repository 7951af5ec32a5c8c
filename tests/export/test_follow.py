import json
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import rasterio

from tests.export.world import ALEPPO, HOMS, SYRIA, at
from tests.support import ms, write
from tocsin.alerts.campaigns.share import weekly_shares
from tocsin.errors import InputError
from tocsin.export.cube import Cube, Extras
from tocsin.export.follow import Follower
from tocsin.export.output import manifest_path, read_manifest
from tocsin.store.store import open_store


@pytest.fixture
def follower(store, tmp_path):
    def started(name="live.tif", **extras):
        def cubes(first, last):
            return Cube(store, weekly_shares, SYRIA, first, last, Extras(**extras))

        catch_up = Follower(store, cubes, tmp_path / name, None, None).catch_up
        return lambda now: [(path.stem[-3:], revision) for path, revision in catch_up(ms(now))]

    return started


@pytest.mark.parametrize("name", ["live.tif", "live.zarr", "live.parquet", "live.geojson"])
def test_a_week_is_written_when_it_closes_and_marked_when_late_posts_change_it(writer, follower, tmp_path, name):
    look = follower(name)
    assert look("2015-11-15T00:00") == []
    write(writer, [at(ALEPPO), at(ALEPPO, 2, when="2015-11-16T00:01")])
    assert look("2015-11-16T00:05") == []
    assert look("2015-11-16T00:15") == [("W46", 0)]
    write(writer, [at(ALEPPO)])
    assert look("2015-11-17T00:00") == []
    write(writer, [at(HOMS, 3), at(HOMS, 4, when="2015-12-01T00:00")])
    assert look("2015-12-01T00:00") == [("W46", 1), ("W47", 0), ("W48", 0)]
    assert follower(name)("2015-12-01T00:00") == []
    manifest = read_manifest(tmp_path / name)
    assert [(week["revised"], week["hours_covered"]) for week in manifest["weeks"]] == [
        (True, 1),
        (False, 1),
        (False, 0),
    ]
    assert sorted(path.name for path in tmp_path.glob("*live_*")) == manifest["files"]


def test_a_revision_is_found_after_a_restart_and_a_failed_one_leaves_the_week_whole(
    writer, follower, tmp_path, monkeypatch
):
    def posts():
        with rasterio.open(tmp_path / "live_2015-W46.tif") as image:
            return image.read(1).sum(), image.tags()["revised"]

    write(writer, [at(ALEPPO)])
    follower()("2016-01-01T00:00")
    write(writer, [at(ALEPPO, 2)])
    look = follower()
    with monkeypatch.context() as patch:
        patch.setattr("pathlib.Path.write_bytes", lambda path, data: (path.touch(), 1 / 0))
        with pytest.raises(ZeroDivisionError):
            look("2016-01-01T00:00")
    assert posts() == (1, "false")
    assert look("2016-01-01T00:00") == [("W46", 1)]
    assert posts() == (2, "true")


def test_the_weeks_after_a_live_feed_died_are_written_as_uncovered(writer, follower, tmp_path):
    write(writer, [at(ALEPPO)], replayed=False)
    assert follower()("2015-11-24T00:00") == [("W46", 0), ("W47", 0)]
    assert [week["hours_covered"] for week in read_manifest(tmp_path / "live.tif")["weeks"]] == [1, 0]


def test_suppression_starts_afresh_and_a_hidden_post_revises_nothing(writer, follower, tmp_path):
    write(writer, [at(ALEPPO)])
    follower("live.geojson")("2016-01-01T00:00")
    look = follower("live.geojson", min_authors=3)
    assert look("2016-01-01T00:00") == [("W46", 0)]
    assert json.loads((tmp_path / "live_2015-W46.geojson").read_text())["features"] == []
    write(writer, [at(HOMS, 2)])
    assert look("2016-01-01T00:00") == []


@pytest.mark.parametrize("suffix", [".tif", ".parquet", ".geojson"])
def test_it_replaces_a_week_that_a_crash_left_unlisted_but_no_file_of_the_users(writer, follower, tmp_path, suffix):
    write(writer, [at(ALEPPO)])
    (mine := tmp_path / f"live_2015-W46{suffix}").write_text("mine")
    look = follower(f"live{suffix}")
    with pytest.raises(InputError, match="not a Tocsin export"):
        look("2016-01-01T00:00")
    mine.unlink()
    assert look("2016-01-01T00:00") == [("W46", 0)]
    manifest_path(tmp_path / f"live{suffix}").unlink()
    assert look("2016-01-01T00:00") == [("W46", 0)]


def test_the_command_follows_a_live_store_through_an_outage(cli, valkey, tmp_path):
    then = datetime.now(UTC) - timedelta(days=8)
    arguments = "export", tmp_path / "live.geojson", "--follow", "--every", 0.1, "--to", then.date()

    def after_a_post(key):
        write(store.writer("key"), [at(ALEPPO, key, when=f"{then:%FT%R}")], replayed=False)
        written = json.loads(Path(process.stdout.readline().strip()).read_text())
        return written["features"][0]["properties"]["posts"], written["tocsin"]["weeks"][0]["revised"]

    with valkey() as server, open_store(tmp_path, server.url) as store:
        cli.env["TOCSIN_REDIS"] = server.url
        with cli.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            try:
                assert after_a_post(1) == (1, False)
                server.kill()
                assert any("Trying again" in line for line in process.stderr)
                server.start()
                assert after_a_post(2) == (2, True)
                assert "Another process" in cli(*arguments, status=2).stderr
            finally:
                process.terminate()
