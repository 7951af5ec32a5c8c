"""The scorer on a GPU beside sentence-transformers: `python -m benchmarks.cuda`. It downloads nothing.

Both networks have the real shapes and random weights, and read posts made from the project's own, through a tokenizer
of the real kind that is trained on the spot.
"""

import random
import statistics
import tempfile
import time
from copy import deepcopy

import numpy as np
import torch
import typer
from sentence_transformers import SentenceTransformer
from tokenizers import SentencePieceUnigramTokenizer, Tokenizer, processors
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

from benchmarks.sample import print_table
from tocsin.model import hub
from tocsin.model.bundle import DEFAULT_BUNDLE, Bundle
from tocsin.model.heads import outputs
from tocsin.model.network import PooledHeads, assemble
from tocsin.model.scorer import Scorer
from tocsin.model.torch_backend import TorchBackend
from tocsin.training.default.made import written_posts

_SHAPE = {"vocab_size": 250_037, "hidden_size": 384, "num_attention_heads": 12, "intermediate_size": 1536}


class _NoNetwork:
    """Shows what the host alone allows, however fast the GPU."""

    name, length_step, token_budget = "none", 8, 8192

    def __init__(self, width):
        self._width = width

    def run(self, batches):
        return [np.zeros((len(batch), self._width), np.float32) for batch in batches]


def _tokenizer(texts):
    trained = SentencePieceUnigramTokenizer()
    trained.train_from_iterator(texts, 12_000, False, ["<pad>", "<s>", "</s>", "<unk>"], unk_token="<unk>")
    tokenizer = Tokenizer.from_str(trained.to_str())
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", None, [("<s>", 1), ("</s>", 2)])
    return tokenizer


def _sentence_transformers(tokenizer, device):
    with tempfile.TemporaryDirectory() as folder:
        BertModel(BertConfig(**_SHAPE, num_hidden_layers=12)).save_pretrained(folder)
        wrapped = PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<pad>", model_max_length=128)
        wrapped.save_pretrained(folder)
        return SentenceTransformer(folder, device=device, local_files_only=True).half()


def _seconds(run, batches):
    run(batches[0])
    times = []
    for batch in batches[1:]:
        began = time.perf_counter()
        run(batch)
        times.append(time.perf_counter() - began)
    return times


def main(device: str = "cuda", batch_size: int = 4096, batches: int = 100):
    """With --device cpu and a small --batch-size, it only shows that the benchmark runs."""
    if device == "cuda" and not torch.cuda.is_available():
        raise SystemExit("Skipped: torch finds no CUDA device.")
    torch.manual_seed(0)
    rng, bundle, written = random.Random(0), Bundle.read(DEFAULT_BUNDLE), [post.text for post in written_posts()]
    work = [[f"{rng.choice(written)} {rng.getrandbits(20)}" for _ in range(batch_size)] for _ in range(batches + 1)]
    tokenizer, width = _tokenizer(written), len(outputs(bundle.heads))
    peer = _sentence_transformers(tokenizer, device)
    network = PooledHeads(BertModel(BertConfig(**_SHAPE, num_hidden_layers=bundle.layers)), width)

    def scorer(backend):
        model = assemble(
            "random", "", bundle.heads, hub.windowed(tokenizer, bundle.window_tokens), deepcopy(network), 0
        )
        return Scorer(model.info, model.heads, model.tokenizer, backend(model), cache_texts=0)

    ours = scorer(TorchBackend.on_cuda if device == "cuda" else lambda m: TorchBackend(m, device, torch.float16, 8, 64))
    runners = {
        "sentence-transformers, 12 layers, batches of 32": lambda texts: peer.encode(texts, batch_size=32),
        "sentence-transformers, 12 layers, batches of 512": lambda texts: peer.encode(texts, batch_size=512),
        "Tocsin": ours.score,
        "Tocsin with no network, the host's limit": scorer(lambda _: _NoNetwork(width)).score,
    }
    times = {name: _seconds(run, work) for name, run in runners.items()}
    rates = {name: batch_size / statistics.mean(each) for name, each in times.items()}
    print(torch.cuda.get_device_name() if device == "cuda" else "No GPU", end=", ")
    print(f"{statistics.mean(len(each.ids) for each in tokenizer.encode_batch(work[0])):.0f} tokens a post\n")
    print_table(
        ["Runtime, half precision", "Posts/s", f"p99 ms for {batch_size:,} posts", "Tocsin is faster by"],
        [
            [name, f"{rate:,.0f}", f"{1000 * np.quantile(times[name], 0.99):.0f}", f"{rates['Tocsin'] / rate:.1f}x"]
            for name, rate in rates.items()
        ],
    )
    errors = np.abs(np.array(scorer(TorchBackend.on_cpu).score(work[0][:256])) - ours.score(work[0][:256]))
    print(f"Against fp32 on the CPU, a score differs by {errors.mean():.5f} on average and {errors.max():.5f} at most")


if __name__ == "__main__":
    typer.run(main)
