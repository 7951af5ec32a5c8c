from datetime import UTC, datetime, timedelta

from tests.alerts.delivery.receivers import Receiver
from tests.faults import POISON
from tests.prometheus import TOKEN, Prometheus, dashboards, panel_queries, questions, rules
from tests.support import append, free_port, wait_for
from tocsin.alerts import register
from tocsin.alerts.incident import Kind
from tocsin.app.scenario import generate


def test_every_panel_and_rule_gets_a_real_answer_from_the_running_pipeline(cli, store, services, tmp_path):
    now = datetime.now(UTC)
    calm = [{"time": (now - timedelta(minutes=20 * n)).isoformat(), "text": "Fog in Paris"} for n in range(150)]
    attack = [row for row in generate(0) if "Goma" in row["text"] and row["text"].count(",") > 2][-40:]
    feed, port = append(tmp_path / "feed.jsonl", calm), free_port()
    (services.folder / "poison").touch()
    with Receiver() as receiver:
        receiver.status = 500
        process = services.start(cli, "run", f"file:{feed}", "--port", port, TOCSIN_METRICS_TOKEN=TOKEN)
        cli("subscriptions", "add", "--country", "CD", "--webhook", receiver.url)
        with Prometheus(tmp_path / "prometheus", {"server": port}) as prometheus:
            queries = panel_queries()

            def shown(title):
                return prometheus.ask(next(query for (name, *_), query in queries.items() if name == title))

            def number(title):
                return sum(value for _, value in shown(title))

            wait_for(lambda: shown("Voices this week") and number("Detector"), every_s=0.3)
            assert (number("Alerts to review"), number("New dead letters"), shown("Open alerts")) == (0, 0, [])
            posts = [*attack, {"text": f"Fog in Paris {POISON}"}]
            append(feed, [{**row, "time": datetime.now(UTC).isoformat()} for row in posts])
            prometheus.require_answers(questions(cluster=False))

            wait_for(lambda: number("Failing subscriptions") == 1 and number("Notifications") > 0, every_s=0.3)
            [alert] = register.find(store, register.Filter(kinds=[Kind.REPORT]))
            labels, voices = next(row for row in shown("Open alerts (unverified)") if row[0]["id"] == alert.id)
            assert (labels["place"], float(labels["lat"]), float(labels["lon"])) == ("Goma", alert.lat, alert.lon)
            assert voices >= 3
            week, model = store.weeks().popitem()
            most = max(cell.signals["violence"].voices for cell in store.cells(week, model))
            assert [(labels["place"], value) for labels, value in shown("Top cells: $signal")] == [("Goma", most)]
            assert [labels["alertname"] for labels, _ in shown("Rules that are firing")] == ["TocsinDeadLetters"]
            assert (number("Feeds down"), number("Data"), number("Unreachable processes")) == (0, 0, 0)
            assert number("Throughput") > 0 < number("Collector to store")

            for panel in (panel for board in dashboards() for panel in board["panels"] if panel["type"] == "table"):
                columns = set(panel["transformations"][0]["options"]["include"]["names"])
                assert columns - {"Value", "verdict"} <= shown(panel["title"])[0][0].keys()
            [variable] = (
                one for board in dashboards() for one in board["templating"]["list"] if one["type"] == "query"
            )
            metric, label = variable["query"].removeprefix("label_values(").removesuffix(")").split(", ")
            assert prometheus.get(f"label/{label}/values", **{"match[]": metric}) == sorted(model.thresholds)

            def states():
                return {rule["name"]: rule for group in prometheus.get("rules")["groups"] for rule in group["rules"]}

            assert {name: rule["health"] for name, rule in states().items()} == dict.fromkeys(rules(), "ok")
            process.terminate()
            gone = {"TocsinServerMissing", "TocsinProcessDown"}
            wait_for(lambda: {states()[name]["state"] for name in gone} == {"pending"}, every_s=0.3)
