from datetime import UTC, datetime, timedelta

from tests.alerts.delivery.receivers import Receiver
from tests.support import append, json_lines, stored_posts, wait_for
from tocsin.alerts.delivery.webhook import new_secret

REPORTS = [
    "A car bomb has exploded outside the market in {}, many are dead",
    "Gunmen opened fire on a crowd in {} and killed at least nine",
    "Heavy shelling is hitting homes across {} right now",
    "Suicide bomber kills worshippers at a mosque in {}",
    "Militants stormed the police station of {}, five officers killed",
    "Rockets struck a school in {}, children among the wounded",
    "Fierce battle between soldiers and rebels in the streets of {}",
    "Death toll from the terrorist attack on {} rises to twenty",
]


def posts(texts, days_ago=0):
    time = (datetime.now(UTC) - timedelta(days_ago)).isoformat()
    return [{"time": time, "author": f"user{number}", "text": text} for number, text in enumerate(texts)]


def test_a_stand_by_detector_takes_over_and_announces_nothing_twice(node, services, shared_store, tmp_path):
    calm = [post for hour in range(1, 30) for post in posts(["Lovely weather in Lisbon"] * 3, hour / 24)]
    file, secret = append(tmp_path / "feed.jsonl", calm), new_secret()
    with Receiver() as receiver:
        node("subscriptions", "add", "--webhook", receiver.url, "--secret", secret, "--no-feed-alerts")
        first = services.start(node, "worker", "alerts")
        services.start(node, "worker", "all")
        services.start(node, "collect", "file", file)
        wait_for(lambda: stored_posts(shared_store) == len(calm) and "Watching" in first.log.read_text(), 300)
        second = services.start(node, "worker", "alerts")

        def announced():
            events = [request.verified(secret).json for request in receiver.requests]
            new = {event["data"]["id"]: event["data"]["incident"] for event in events if event["type"] == "report.new"}
            return [incident["place"] for incident in new.values()]

        append(file, posts(text.format("Aleppo") for text in REPORTS))
        wait_for(announced)
        assert "Watching" not in second.log.read_text()
        first.kill()
        append(file, posts(text.format("Kharkiv") for text in REPORTS))
        wait_for(lambda: "Kharkiv" in announced())
        assert announced() == ["Aleppo", "Kharkiv"]
    assert len(json_lines(node("alerts", "list", "--kind", "report", "--format", "jsonl").stdout)) == 2
    second.terminate()
    assert second.wait(15) == 0
