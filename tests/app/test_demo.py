import json
import re
from datetime import datetime

import httpx
import pytest
import xarray as xr

from tests.support import Tocsin, free_port, listening, wait_for
from tocsin.alerts import register
from tocsin.alerts.campaigns.bursts import DEFAULT_RULE
from tocsin.alerts.campaigns.stored import in_store
from tocsin.alerts.incident import Kind, Status
from tocsin.app import parts
from tocsin.app.demo import open_exercise
from tocsin.app.scenario import MARK, generate, script
from tocsin.app.showing import with_token
from tocsin.errors import InputError
from tocsin.settings import load_settings
from tocsin.store import clock
from tocsin.store.feeds import feeds
from tocsin.web.access import Role
from tocsin.web.tokens import Keyring
from tocsin.weeks import HOUR_MS, now_ms

SCRIPT = script(0)
OPENS_MS, ENDS_MS = (when.timestamp() * 1000 for when in (SCRIPT.opens, SCRIPT.ends))


def test_the_scenario_is_seeded_and_marked():
    assert generate(0) == generate(0) != generate(1)
    assert all(row["text"].startswith(MARK) for row in SCRIPT.posts)
    assert len({row["lang"] for row in SCRIPT.posts}) == 6
    assert datetime.fromisoformat(SCRIPT.posts[-1]["time"]) < SCRIPT.ends


def test_without_serving_it_finds_its_episodes_in_a_store_of_its_own(cli):
    shown = cli("demo", "--no-serve", env={"TOCSIN_REDIS": f"redis://127.0.0.1:{free_port()}"}).stdout
    assert shown.startswith("EXERCISE")
    hottest = [line.split()[1] for line in shown.splitlines() if line.startswith("violence")]
    assert set(hottest[:4]) == {"Aleppo,", "Kharkiv,", "Goma,", "Maiduguri,"}
    alerts = [line for line in shown.splitlines() if line.endswith(" true")]
    places = {line.split()[4] for line in alerts if line.startswith("R")}
    assert places >= {"Aleppo", "Kharkiv", "Goma", "Maiduguri"}
    assert not places & {"Kazan", "Sevilla", "Nairobi"}
    assert {line.split()[1][:10] for line in alerts if "source_silent" in line} == {"2026-01-19", "2026-03-05"}
    assert cli.rows() == []

    demo = Tocsin(cli.data_dir / "demo")
    rows = demo.rows()
    assert {row["exercise"] for row in rows} == {"true"}
    loud = [row for row in rows if int(row["posts"]) > 150 and row["week"] < "2026-W10"]
    assert [(int(row["violence_flagged"]) > 50, row["violence_voices"]) for row in loud] == [(True, "1")] * 2

    tensor = xr.open_zarr(demo.data_dir / "exercise.zarr", chunks=None)
    assert tensor.title.startswith("EXERCISE")
    assert (tensor.hours_covered == 0).values.tolist() == [week == 3 for week in range(1, 10)]
    assert json.loads((demo.data_dir / "exercise.zarr.manifest.json").read_text())["exercise"] is True
    assert "never mix" in demo("replay", demo.data_dir / "exercise-posts.jsonl", status=2).stderr


def test_the_story_waits_for_a_visitor_and_then_unfolds_live(cli, services):
    port, settings = free_port(), load_settings(data_dir=cli.data_dir)
    process = services.start(cli, "demo", "--speed", 30_000, "--port", port)
    wait_for(lambda: "Open " in process.log.read_text() or process.poll() is not None)
    [url] = re.findall(r"Open (\S+)", process.log.read_text())
    assert listening(process) == {("127.0.0.1", port)}
    with pytest.raises(InputError, match="already running"), open_exercise(settings, 0):
        pass

    with (
        parts.store(load_settings(data_dir=cli.data_dir / "demo")) as store,
        httpx.Client(base_url=url, timeout=60) as client,
    ):
        assert client.get("/healthz").is_success
        wait_for(lambda: "tocsin_detector_running 1" in client.get("/metrics").text)
        assert clock.now_ms(store) == OPENS_MS
        assert {one.status for one in register.find(store)} == {Status.CLOSED}

        assert client.get("/").is_success
        wait_for(lambda: "The exercise is over" in process.log.read_text())
        told = [one for one in register.find(store) if one.live][::-1]
        assert (told[0].place, told[0].signal) == ("Kharkiv", "airstrike")
        assert told[0].since_ms < OPENS_MS + 2 * HOUR_MS
        assert {(one.kind, one.place) for one in told} >= {
            (Kind.WARNING, "Maiduguri"),
            (Kind.FEED, "exercise-channels"),
            (Kind.REPORT, "Aleppo"),
            (Kind.REPORT, "Maiduguri"),
        }
        assert "Nairobi" not in {one.place for one in told}
        assert max(found.posts for found in in_store(store, DEFAULT_RULE, "2026-W10")) > 100
        assert [feed.heard_ms for feed in feeds(store).values()] == [clock.now_ms(store)] * 2 == [ENDS_MS] * 2
        assert register.notices(store) == []
        assert told[-1].id in client.get("/api/v1/alerts").text
    process.terminate()
    assert process.wait(10) == 0


def test_only_beyond_loopback_does_it_make_a_token(store):
    settings, token = with_token(load_settings(host="0.0.0.0"))
    assert Keyring(store, settings).holder(token).role is Role.ADMIN
    assert with_token(load_settings())[1] is with_token(settings)[1] is None


def test_a_real_store_keeps_the_wall_clock(store, writer):
    with pytest.raises(ValueError, match="only an exercise"):
        clock.set_exercise_time(store, 1)
    assert now_ms() <= clock.now_ms(store) <= now_ms()
