import json

import xarray as xr

from tests.support import Tocsin, free_port
from tocsin.app.scenario import MARK, generate


def test_the_scenario_is_seeded_and_marked():
    rows = generate(0)
    assert rows == generate(0) != generate(1)
    assert all(row["text"].startswith(MARK) for row in rows)
    assert len({row["lang"] for row in rows}) == 6


def test_the_demo_finds_its_episodes_in_a_store_of_its_own(cli):
    shown = cli("demo", env={"TOCSIN_REDIS": f"redis://127.0.0.1:{free_port()}"}).stdout
    assert shown.startswith("EXERCISE")
    hottest = [line.split()[1] for line in shown.splitlines() if line.startswith("violence")]
    assert hottest[:3] == ["Aleppo,", "Kharkiv,", "Goma,"]
    alerts = [line for line in shown.splitlines() if line.endswith(" true")]
    assert {line.split()[4] for line in alerts if line.startswith("R")} == {"Aleppo", "Kharkiv", "Goma"}
    assert [line.split()[1][:10] for line in alerts if "source_silent" in line] == ["2026-01-19"]
    assert cli.rows() == []

    demo = Tocsin(cli.data_dir / "demo")
    rows = demo.rows()
    assert {row["exercise"] for row in rows} == {"true"}
    loud = [row for row in rows if int(row["posts"]) > 150]
    assert [(int(row["violence_flagged"]) > 50, row["violence_voices"]) for row in loud] == [(True, "1")] * 2

    tensor = xr.open_zarr(demo.data_dir / "exercise.zarr", chunks=None)
    assert tensor.title.startswith("EXERCISE")
    assert (tensor.hours_covered == 0).values.tolist() == [week == 3 for week in range(1, 9)]
    assert json.loads((demo.data_dir / "exercise.zarr.manifest.json").read_text())["exercise"] is True
    assert "never mix" in demo("replay", demo.data_dir / "exercise-posts.jsonl", status=2).stderr
