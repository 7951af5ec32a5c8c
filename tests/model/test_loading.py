import json

import numpy as np
import pytest
import torch
import transformers

from tocsin.errors import ModelError
from tocsin.model.bundle import BUNDLE_FILE, DEFAULT_BUNDLE
from tocsin.model.loading import load_scorer
from tocsin.model.network import load
from tocsin.records import Device

TEXTS = ["shelling in Paris", "the market is open", "quiet", "the market in Paris is quiet"]


@pytest.mark.parametrize(
    ("kind", "options"),
    [("bert", {}), ("xlm-roberta", {"problem_type": "multi_label_classification"}), ("deberta-v2", {})],
)
def test_a_hugging_face_classifier_scores_as_transformers_would(tiny_classifier, tmp_path, kind, options):
    folder = str(tiny_classifier(kind, **options))
    scorer = load_scorer(folder, tmp_path, Device.CPU)
    answers = transformers.pipeline("text-classification", folder, top_k=None, device="cpu")(TEXTS)
    expected = [
        [{item["label"]: item["score"] for item in answer}[label] for label in scorer.model.thresholds]
        for answer in answers
    ]
    assert scorer.backend.name == "int8 on CPU"
    assert list(scorer.model.thresholds) == ["calm", "tense", "riot"]
    assert np.ptp(expected, axis=0).max() > 0.05
    assert np.abs(np.array(scorer.score(TEXTS)) - expected).max() < 0.015
    assert len(scorer.score(["quiet market " * 500])[0]) == 3

    (graph,) = tmp_path.glob("models/*/int8.bin")
    converted_at = graph.stat().st_mtime_ns
    assert load_scorer(folder, tmp_path, Device.CPU).model == scorer.model
    assert graph.stat().st_mtime_ns == converted_at


def test_a_models_identity_is_its_content(tiny_classifier):
    one, copy, other = tiny_classifier(), tiny_classifier(), tiny_classifier(labels=("a", "b", "c"))
    assert load(str(one)).info.digest == load(str(copy)).info.digest != load(str(other)).info.digest


def test_an_encoder_with_no_trained_head_is_refused(tiny_classifier):
    with pytest.raises(ModelError, match="no trained classification head"):
        load(str(tiny_classifier(head=False)))


def test_a_classifier_with_no_tokenizer_is_refused(tiny_classifier):
    folder = tiny_classifier()
    for path in folder.glob("tokenizer*"):
        path.unlink()
    with pytest.raises(ModelError, match="no tokenizer"):
        load(str(folder))


def test_a_folder_that_is_no_model_is_refused(tmp_path):
    with pytest.raises(ModelError, match="Could not load the model in"):
        load(str(tmp_path))
    with pytest.raises(ModelError, match="neither a folder nor a hub name"):
        load_scorer(str(tmp_path / "missing"), tmp_path)


def test_cuda_is_chosen_exactly_where_there_is_one(tiny_classifier, tmp_path):
    if torch.cuda.is_available():
        assert load_scorer(str(tiny_classifier()), tmp_path).backend.name == "float16 on CUDA"
    else:
        with pytest.raises(ModelError, match="no CUDA device"):
            load_scorer(None, tmp_path, Device.CUDA)


@pytest.mark.parametrize("thresholds", [{"violence": 44}, {"violense": 0.4}])
def test_a_threshold_that_was_edited_wrongly_is_refused(tmp_path, thresholds):
    bundle = json.loads((DEFAULT_BUNDLE / BUNDLE_FILE).read_text())
    bundle["heads"][0]["thresholds"] = thresholds
    (tmp_path / BUNDLE_FILE).write_text(json.dumps(bundle))
    with pytest.raises(ModelError, match=r'threshold.* of "violence"'):
        load(str(tmp_path))
