import threading
from dataclasses import replace

from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.parser import text_string_to_metric_families

from tests.support import PARIS, scored, write
from tocsin.alerts import register
from tocsin.alerts.incident import Incident, Kind, Severity, Status, Verdict
from tocsin.app.serving import open_site
from tocsin.records import ModelInfo
from tocsin.settings import load_settings
from tocsin.store.feeds import Feed, save_feed
from tocsin.store.store import open_store
from tocsin.web.metrics import MOST_ALERTS, MOST_CELLS, MOST_FEEDS, MOST_SIGNALS, Situation
from tocsin.weeks import now_ms

NAME = 'A "town"} 1\nforged_metric 2\\'


def scrape(store, tmp_path):
    site = open_site(store, load_settings(data_dir=tmp_path), threading.Event(), sink=None)
    registry = CollectorRegistry()
    registry.register(Situation(replace(site, name=lambda lat, lon: (NAME, None))))
    families = text_string_to_metric_families(generate_latest(registry).decode())
    return {family.name.removeprefix("tocsin_"): family.samples for family in families if family.samples}


def test_series_are_bounded_and_the_worst_are_kept(store, writer, tmp_path):
    model = ModelInfo("many", "1" * 16, {f"signal-{n}": 0.5 for n in range(20)})
    cells = [*range(PARIS, PARIS + 100), PARIS + 70, PARIS + 70]
    posts = [scored(n, author=n, wording=n, cell=cell, scores=(0.9,) * 20) for n, cell in enumerate(cells)]
    write(writer, [*posts, scored(999, "2015-11-01T00:00", scores=(0.9,) * 20)], model=model)
    common = {"kind": Kind.REPORT, "signal": "violence", "place": NAME, "observed": 3, "expected": 0, "updated_ms": 0}
    odd = [{"severity": Severity.HIGH}, {"verdict": Verdict.DISMISSED}, {"status": Status.CLOSED}]
    for n, fields in enumerate([*odd, *[{}] * 80]):
        register.save(store, Incident(**{"id": f"R{n}", "raised_ms": n, "severity": Severity.LOW} | common | fields))
        save_feed(store, f"feed-{n:02}", Feed(heard_ms=now_ms()))
    save_feed(store, "the dead one", Feed(heard_ms=1))

    seen = scrape(store, tmp_path)
    counts = [len(seen[name]) for name in ("cell_voices", "week_voices", "alert_voices", "feed_alive")]
    assert counts == [MOST_CELLS * MOST_SIGNALS, MOST_SIGNALS, MOST_ALERTS, MOST_FEEDS]
    top = seen["cell_voices"][0]
    assert (top.labels["place"], store.grid().cell(float(top.labels["lat"]), float(top.labels["lon"]))) == (
        NAME,
        PARIS + 70,
    )
    assert (top.value, seen["week_voices"][0].value) == (3, len(cells))
    assert seen["alert_voices"][0].labels["id"] == "R0"
    assert sum(sample.value for sample in seen["current_alerts"]) == 81
    assert [sample.labels["feed"] for sample in seen["feed_alive"] if not sample.value] == ["the dead one"]


def test_an_empty_store_has_no_week_and_a_dead_one_nothing_at_all(valkey, tmp_path):
    with valkey() as server, open_store(tmp_path, server.url) as store:
        seen = scrape(store, tmp_path)
        assert (seen["store_up"][0].value, seen["detector_running"][0].value) == (1, 0)
        assert not seen.keys() & {"week_voices", "covered_until_timestamp_seconds"}
        server.kill()
        assert {name: samples[0].value for name, samples in scrape(store, tmp_path).items()} == {"store_up": 0}
