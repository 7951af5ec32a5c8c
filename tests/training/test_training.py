import random
import shutil

import numpy as np
import pytest

from tocsin.errors import InputError
from tocsin.model.bundle import WEIGHTS_FILE, Bundle
from tocsin.model.loading import load_scorer
from tocsin.records import Device
from tocsin.tables import ReadOptions
from tocsin.training import fitting, job, trainer
from tocsin.training.evaluation import predict
from tocsin.training.metrics import measure
from tocsin.training.plan import ClassWeights, Plan

QUICK = Plan(epochs=2, learning_rate=3e-4)


@pytest.fixture(scope="module")
def encoder(tiny_classifier):
    return str(tiny_classifier(head=False, num_hidden_layers=2))


@pytest.fixture
def train(table, tmp_path, encoder, monkeypatch):
    monkeypatch.setattr(job, "_POSTS_TO_REHEARSE", 50)

    def train(rows, labels, name="model", plan=QUICK, **options):
        start = options if {"model", "encoder"} & set(options) else options | {"encoder": encoder}
        work = job.Job(file=table(rows), labels=labels, options=ReadOptions(), out=tmp_path / name, plan=plan, **start)
        test = job.run(work, Device.AUTO)
        return load_scorer(str(tmp_path / name), tmp_path, Device.CPU_FP32), test

    return train


def figures(scorer, examples, name="f1"):
    return {row["label"]: row[name] for row in measure(predict(scorer, examples))}


@pytest.mark.parametrize("kind", ["xlm-roberta", "distilbert"])
def test_yes_or_no_and_classes_are_learnt_together_from_partial_labels(train, posts, tiny_classifier, tmp_path, kind):
    folder = tiny_classifier(kind, head=False)
    rows = [row | {("attack", "topic")[at % 2]: ""} if at < 240 else row for at, row in enumerate(posts)]
    scorer, test = train(rows, ["attack", "topic"], encoder=str(folder))
    assert list(scorer.model.thresholds) == ["attack", "market", "other", "quiet"]
    assert figures(scorer, test)["macro"] > 0.9

    shutil.rmtree(folder)
    moved = load_scorer(str((tmp_path / "model").rename(tmp_path / "moved")), tmp_path, Device.CPU_FP32)
    assert moved.score(test.texts) == scorer.score(test.texts)


def test_shuffled_labels_give_no_skill_and_scores_near_the_base_rate_despite_class_weights(train, posts):
    rng = random.Random(1)
    rows = [{"text": f"{row['text']} {at}", "attack": int(rng.random() < 0.15)} for at, row in enumerate(posts * 3)]
    scorer, test = train(rows, ["attack"], plan=Plan(epochs=1, class_weights=ClassWeights.BALANCED))
    assert 0.3 < figures(scorer, test, "roc_auc")["attack"] < 0.7
    assert np.mean(scorer.score(test.texts)) == pytest.approx(0.15, abs=0.07)


def test_a_stopped_run_resumes_to_the_same_bytes(train, posts, tmp_path, monkeypatch):
    train(posts, ["attack"], "whole")
    train(posts, ["attack"], "seeded", Plan(epochs=2, learning_rate=3e-4, seed=1))
    loss, steps = fitting._loss, []

    def interrupted(*arguments):
        steps.append(1)
        if len(steps) == 21:
            raise KeyboardInterrupt
        return loss(*arguments)

    monkeypatch.setattr(fitting, "_loss", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train(posts, ["attack"], "resumed")
    assert not (tmp_path / "resumed").exists()
    train(posts, ["attack"], "resumed")
    whole, resumed, seeded = ((tmp_path / name / WEIGHTS_FILE).read_bytes() for name in ("whole", "resumed", "seeded"))
    assert whole == resumed != seeded
    assert len(steps) == 21 + 15  # the first epoch's 15 were not taken again
    assert not list(tmp_path.glob("*checkpoints"))


def test_the_best_epoch_is_kept(train, posts, tmp_path, monkeypatch):
    def weights(name, merits):
        monkeypatch.setattr(trainer, "_merit", lambda *_: merits.pop(0))
        train(posts, ["attack"], name)
        return (tmp_path / name / WEIGHTS_FILE).read_bytes()

    assert weights("a", [0.9, 0.1]) == weights("b", [0.9, 0.8]) != weights("c", [0.1, 0.9])


def test_a_model_is_added_to_and_distilled(train, posts, tmp_path):
    first, test = train(posts, ["attack"], "first")
    before = np.array(first.score(test.texts))[:, 0]

    added, topics = train(posts, ["topic"], "added", Plan(epochs=0), model=str(tmp_path / "first"))
    assert np.array(added.score(test.texts))[:, 0] == pytest.approx(before, abs=1e-5)
    assert added.model.thresholds["attack"] == first.model.thresholds["attack"]
    assert figures(added, topics)["macro"] > 0.8

    tuned, _ = train(posts, ["topic"], "tuned", model=str(tmp_path / "first"))
    student, _ = train(posts, ["topic"], "student", model=str(tmp_path / "tuned"), layers=1)
    for scorer in (tuned, student):
        assert figures(scorer, test)["attack"] > 0.85
        assert figures(scorer, topics)["macro"] > 0.8
    assert [Bundle.read(tmp_path / name).layers for name in ("tuned", "student")] == [2, 1]


def test_what_cannot_be_trained_is_refused(train, posts, tmp_path):
    with pytest.raises(InputError, match='need posts that are "attack" and posts that are not'):
        train([row | {"attack": 0} for row in posts], ["attack"])
    with pytest.raises(InputError, match='"micro" is taken'):
        train([row | {"micro": row["attack"]} for row in posts], ["micro"])
    (tmp_path / "papers").mkdir()
    (tmp_path / "papers/thesis.txt").write_text("years of work")
    with pytest.raises(InputError, match="will not be replaced"):
        train(posts, ["attack"], "papers")


def test_a_few_corrections_mend_the_default_model_without_silencing_it(table, scorer, tmp_path, monkeypatch):
    monkeypatch.setattr(job, "_POSTS_TO_REHEARSE", 200)
    rows = [{"text": f"Blast at the quarry, pit {at}, two workers killed", "violence": 0} for at in range(40)]
    rows += [{"text": f"Gunmen killed {at} people in the village", "violence": 1} for at in range(5, 10)]
    options = {"labels": ["violence"], "options": ReadOptions(), "plan": Plan(epochs=0), "model": "default"}
    job.run(job.Job(file=table(rows), out=tmp_path / "mended", **options), Device.AUTO)
    mended = load_scorer(str(tmp_path / "mended"), tmp_path, Device.CPU_FP32)
    assert mended.model.thresholds == scorer.model.thresholds
    texts = ["Blast at the quarry, pit 99, two workers killed", "Artillery shelled the town, killing three"]
    assert [mended.model.flags(scores)[0] for scores in mended.score(texts)] == [False, True]
