import random
from datetime import UTC, datetime, timedelta

import pytest
import torch

from tests.support import write_csv

_FILLER = ["in", "Paris", "the", "is", "open"]


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """On a busy machine, threads that wait for each other make a tiny model many times slower."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture
def table(tmp_path):
    return lambda rows: write_csv(tmp_path / "labelled.csv", rows)


@pytest.fixture(scope="session")
def posts():
    """In the tiny encoder's words. One word decides `attack`, and one of three decides `topic`."""
    rng, rows = random.Random(0), []
    for at in range(300):
        attack, topic = rng.random() < 0.3, rng.choice(["market", "quiet", "other"])
        words = [*rng.choices(_FILLER, k=5), *["shelling"] * attack, *[topic] * (topic != "other")]
        time = datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=at)
        text = " ".join(rng.sample(words, len(words)))
        rows.append({"time": time.isoformat(), "text": text, "attack": int(attack), "topic": topic})
    return rows
