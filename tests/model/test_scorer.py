import random

import numpy as np
import pytest
import torch

from tocsin.app.scenario import generate
from tocsin.errors import UnavailableError
from tocsin.model.loading import load_scorer
from tocsin.model.network import load
from tocsin.model.scorer import Scorer
from tocsin.model.source import resolve
from tocsin.model.torch_backend import TorchBackend
from tocsin.records import Device
from tocsin.settings import load_settings

TEXTS = random.Random(0).sample(sorted({row["text"] for row in generate(0)}), 150)


def flags(scorer, text):
    (scores,) = scorer.score([text])
    return list(scorer.model.alarms(scores))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Gunmen killed twelve people at a checkpoint this morning", ["violence"]),
        ("Боевики обстреляли посёлок из миномётов, ранены двое", ["violence"]),
        ("غارات جوية على سوق شعبي توقع عشرات القتلى", ["violence", "airstrike"]),
        ("Bombardeo aéreo sobre un mercado deja veinte muertos", ["violence", "airstrike"]),
        ("Artillery shelled the town overnight", ["violence"]),
        ("Aleppo bakery reopens", []),
        ("Bus crash in Peru kills 14", []),
        ("Man stabbed his neighbour in a drunken quarrel", []),
        ("Talks on a ceasefire in Idlib resume on Monday", []),
        ("Truck ploughs into a crowd in a terror attack, dozens dead", ["violence"]),
        ("Shelling in Quorvale", ["violence"]),
        ("Gunmеn kіllllled twel\u200bve people at a chеckpoint", ["violence"]),
        ("Шахеди вдарили по Одесі, є поранені", ["violence", "airstrike"]),
        ("Militia vows to attack the capital within days", ["threat"]),
        ("Immigrants are vermin and do not belong in our country", ["hate"]),
        ("My Muslim neighbours brought us cake", []),
        ("The pandemic is a hoax staged by the global elite and their New World Order", ["conspiracy"]),
    ],
)
def test_the_default_model_reads_posts(scorer, text, expected):
    assert flags(scorer, text) == expected


def test_a_mood_is_flagged_but_a_bare_link_scores_nothing(scorer):
    gloomy, glad, link = scorer.score(["What an awful, miserable day", "What a lovely day", "https://t.co/x"])
    assert [scorer.model.flags(scores)[-1] for scores in (gloomy, glad)] == [True, False]
    assert link == (0,) * 6


def test_the_end_of_a_long_post_is_read(scorer):
    calm = "The library opens at nine and the weather is mild. " * 60
    assert flags(scorer, calm) == []
    assert flags(scorer, calm + "Gunmen have just killed twelve people at the market.") == ["violence"]


def test_a_score_is_identical_in_any_batch_and_on_any_number_of_threads(scorer):
    single = load_scorer(None, load_settings().cache_dir, Device.CPU, threads=1)
    assert scorer.backend.name == "int8 on CPU"
    assert scorer.score(TEXTS) == [single.score([text])[0] for text in TEXTS]


@pytest.fixture(scope="module")
def model():
    return load(resolve(None))


@pytest.fixture(scope="module")
def reference(model):
    return np.array(Scorer(model.info, model.heads, model.tokenizer, TorchBackend.on_cpu(model)).score(TEXTS))


def test_int8_agrees_with_full_precision(scorer, model, reference):
    scores = np.array(scorer.score(TEXTS))
    assert scorer.model == model.info
    assert 0 < np.abs(scores - reference).mean() < 0.01
    assert np.equal(*([model.info.flags(row) for row in rows] for rows in (scores, reference))).mean() >= 0.98


def test_padded_half_precision_agrees_with_full_precision(reference):
    """On a GPU where there is one, and otherwise the same code on the CPU."""
    model = load(resolve(None))
    cuda = torch.cuda.is_available()
    backend = TorchBackend.on_cuda(model) if cuda else TorchBackend(model, "cpu", torch.float16, 8, 64)
    scorer = Scorer(model.info, model.heads, model.tokenizer, backend, cache_texts=0)
    scores = scorer.score(TEXTS[:16])
    assert np.abs(scores - reference[:16]).max() < 0.02
    assert scores[:4] == [scorer.score([text])[0] for text in TEXTS[:4]]


def test_copies_are_scored_once_in_batches_within_the_budget(scorer, model):
    shapes = []

    class Watched:
        name, length_step, token_budget = "watched", 1, 100

        def run(self, batches):
            shapes.extend(batch.shape for batch in batches)
            return scorer.backend.run(batches)

    watched = Scorer(model.info, model.heads, model.tokenizer, Watched())
    watched.score([*TEXTS, *(f"RT {text} https://t.co/x" for text in TEXTS)])
    watched.score(TEXTS)
    assert sum(posts for posts, _ in shapes) == len(TEXTS)
    assert max(posts * length for posts, length in shapes) <= 100
    assert len(shapes) < len(TEXTS) / 2


def test_a_batch_that_runs_out_of_memory_is_split_and_not_lost(tiny_classifier):
    model, room = load(str(tiny_classifier())), [100]

    def allocate(network, inputs):
        if inputs[0].numel() > room[0]:
            raise torch.OutOfMemoryError

    texts = [" ".join(random.Random(at).choices(["shelling", "in", "Paris", "quiet"], k=at % 20)) for at in range(80)]
    backend = TorchBackend(model, "cpu", torch.float32, length_step=8, token_budget=1024)
    scorer = Scorer(model.info, model.heads, model.tokenizer, backend, cache_texts=0)
    expected = scorer.score(texts)
    model.network.register_forward_pre_hook(allocate)
    assert np.abs(np.array(scorer.score(texts)) - expected).max() < 1e-5
    assert backend.token_budget == 64

    room[0] = 0
    with pytest.raises(UnavailableError, match="no memory"):
        scorer.score(texts)
    room[0] = 100
    assert np.abs(np.array(scorer.score(texts)) - expected).max() < 1e-5
