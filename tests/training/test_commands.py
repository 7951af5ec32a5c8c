import random

from tests.support import json_lines
from tocsin.model.heads import Head
from tocsin.training import audits
from tocsin.training.evaluation import predict
from tocsin.training.examples import Examples


def test_a_trained_model_is_served_in_int8_and_measured(cli, table, posts, tiny_classifier, tmp_path):
    file = table([row | {"language": ("en", "fr")[at % 2]} for at, row in enumerate(posts)])
    model, start = tmp_path / "model", ("--encoder", tiny_classifier(head=False), "--learning-rate", "3e-4")
    cli.env |= {"TOCSIN_CACHE_DIR": str(tmp_path / "cache"), "TOCSIN_DEVICE": "cpu"}
    trained = json_lines(
        cli("train", file, "--labels", "attack,topic", "-o", model, *start, "--format", "jsonl").stdout
    )
    assert [row["label"] for row in trained] == ["attack", "market", "other", "quiet", "micro", "macro", "weighted"]
    assert min(row["f1"] for row in trained) > 0.9
    assert list(tmp_path.glob("cache/models/*/int8.bin"))

    report = ("--report", tmp_path / "plots", "--format", "jsonl")
    rows = json_lines(cli("evaluate", file, "--model", model, "--held-out", "--by", "lang", *report).stdout)
    assert [row for row in rows if row["lang"] == "all"] == [{"lang": "all"} | row for row in trained]
    assert {row["lang"] for row in rows} == {"all", "en", "fr"}
    for name in ("roc", "precision-recall", "calibration"):
        assert (tmp_path / "plots" / f"{name}.png").read_bytes().startswith(b"\x89PNG")


def test_flags_are_measured_at_the_models_threshold_not_the_one_that_training_began_with(scorer):
    posts = [("Gunmen killed twelve people at a checkpoint this morning", {"violence": 1})]
    assert predict(scorer, Examples.of([Head("violence", {"violence": 1})], posts)).flags.all()


def test_the_default_model_passes_its_audit(cli, table):
    rows = [
        {"text": "Gunmen killed twelve people at a checkpoint this morning", "violence": 1},
        {"text": "The library opens at nine on weekdays", "violence": 0},
    ]
    found = json_lines(cli("evaluate", table(rows), "--audit", "--format", "jsonl").stdout)
    (hate,) = (row for row in found if (row["audit"], row["label"], row["case"]) == ("identity", "hate", "all"))
    assert hate["posts"] == 960
    assert hate["value"] <= hate["high"] < 0.1
    misspelt = [row for row in found if (row["audit"], row["label"]) == ("misspelling", "violence")]
    assert [(row["measure"], row["value"] + row["loss"]) for row in misspelt] == [("f1", 1), ("ap", 1)]


def test_the_audit_finds_a_model_that_flags_a_group(scorer, monkeypatch):
    monkeypatch.setattr(scorer, "score", lambda texts: [[float("Kurds" in text)] * 6 for text in texts])
    shares = {case: value for _, label, case, _, _, value, *_ in audits.identity(scorer) if label == "hate"}
    assert (shares["Kurds"], shares["Roma"], shares["en"], shares["fr"]) == (0.1667, 0, 0.0625, 0)


def test_misspelling_damages_some_words_and_no_link():
    words = audits.misspelt("shelling https://t.co/abcdefgh " * 200, random.Random(0)).split()
    assert 30 < sum(word != "shelling" for word in words[::2]) < 70
    assert set(words[1::2]) == {"https://t.co/abcdefgh"}


def test_a_table_with_none_of_the_models_labels_is_refused(cli, table):
    result = cli("evaluate", table([{"text": "a post", "class": 1}]), status=2)
    assert "--column violence=NAME" in result.stderr
