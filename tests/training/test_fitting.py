import random

import torch
from msgspec.structs import replace
from safetensors.torch import save_file

from tocsin.model.bundle import WEIGHTS_FILE
from tocsin.model.network import load, load_base
from tocsin.training.default_model import RECIPE
from tocsin.training.examples import Example
from tocsin.training.fitting import adapt, batches, changes, fit


def test_a_bundle_holds_all_that_training_learnt(tiny_classifier, tmp_path):
    torch.manual_seed(0)
    bundle = replace(RECIPE, base=str(tiny_classifier(head=False)), window_tokens=32)
    examples = [
        Example("shelling in Paris", (1, None)),
        Example("shelling in the market", (1, 0)),
        Example("the market is open", (0, 0)),
        Example("Paris is quiet", (0, 1)),
    ]
    network, tokenizer = load_base(bundle)
    adapt(network)
    losses = list(fit(network, [batches(examples * 8, tokenizer, random.Random(0))] * 15, learning_rate=3e-3))
    assert losses[-1] < losses[0] / 5

    bundle.write(tmp_path)
    save_file(changes(network), tmp_path / WEIGHTS_FILE)
    served = load(str(tmp_path)).network
    for example in examples:
        ids = torch.tensor([tokenizer.encode(example.text).ids])
        assert torch.allclose(served.logits(ids), network(ids), atol=0.02)
        assert (served(ids)[0, 0] > 0.5) == example.labels[0]
