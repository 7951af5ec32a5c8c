"""The scorer on a CPU beside other runtimes: `python -m benchmarks.scorer`. Needs the `bench` extra."""

import os
import random
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import typer

from benchmarks.sample import DATA, archive_rows, print_table
from tocsin.app import parts
from tocsin.model.cleaning import clean
from tocsin.model.network import load
from tocsin.model.source import resolve
from tocsin.model.vino import ops, ov
from tocsin.settings import load_settings


def _peak_products_per_s():
    """Of int8 numbers, on all cores, in one matrix product large enough for nothing else to count."""
    size, rows = 1536, 1024
    tokens = ops.parameter([rows, size], np.int8)
    product = ops.matmul(tokens, ops.constant(np.ones((size, size), np.int8)), False, True)
    compiled = ov.Core().compile_model(ov.Model([product], [tokens]), "CPU", {"INFERENCE_NUM_THREADS": os.cpu_count()})
    request, times = compiled.create_infer_request(), []
    for _ in range(50):
        began = time.perf_counter()
        request.infer([np.ones((rows, size), np.int8)], share_inputs=True, share_outputs=True)
        times.append(time.perf_counter() - began)
    return rows * size * size / min(times)


def _products_per_post(model, texts):
    weights = sum(p.numel() for name, p in model.network.named_parameters() if ".layer." in name and p.ndim == 2)
    return weights * statistics.mean(len(encoding.ids) for encoding in model.tokenizer.encode_batch(texts))


def _agreement(scorer, texts):
    scores = np.array([each.score(texts) for each in (parts.scorer(load_settings(device="cpu-fp32")), scorer)])
    expected, got = (np.array([scorer.model.flags(row) for row in rows]) for rows in scores)
    errors = np.abs(scores[0] - scores[1])
    print(f"Flags equal to fp32: {(expected == got).mean():.2%} of {expected.size:,}")
    print(f"Flags raised: {expected.sum()} by fp32, {got.sum()} by int8, {(expected & got).sum()} by both")
    print(f"Score error: mean {errors.mean():.4f}, p99 {np.quantile(errors, 0.99):.3f}, highest {errors.max():.3f}")


def main(data: Path = DATA, posts: int = 1000, rounds: int = 3, seed: int = 0):
    """Each round draws new posts, so no cache helps, and all take turns on them. Tokenisation is included."""
    from benchmarks.scorer_peers import Peers

    distinct = sorted({clean(row["content"]) for row in archive_rows(data)} - {""})
    drawn = random.Random(seed).sample(distinct, posts * (rounds + 1))
    scorer, warm_up = parts.scorer(load_settings(device="cpu")), drawn[-posts:]
    with tempfile.TemporaryDirectory() as scratch:
        peers = Peers(Path(scratch), warm_up[:64])
        runners = {
            "transformers, fp32, padded batches of 32": peers.transformers(),
            "sentence-transformers": peers.sentence_transformers(),
            **peers.ctranslate2(),
            "OpenVINO, static int8": peers.openvino(),
            "Tocsin": scorer.score,
        }
        rates, peaks = {name: [] for name in runners}, []
        for name, run in runners.items():
            run(warm_up[:64] if "transformers" in name else warm_up)  # the others compile a kernel for each shape
        for start in range(0, posts * rounds, posts):
            for name, run in runners.items():
                began = time.perf_counter()
                run(drawn[start : start + posts])
                rates[name].append(posts / (time.perf_counter() - began))
            peaks.append(_peak_products_per_s())

    ours = statistics.median(rates["Tocsin"])
    print_table(
        ["Runtime", "Posts/s, median", "Range", "Tocsin is faster by"],
        [
            [
                name,
                f"{(rate := statistics.median(each)):.0f}",
                f"{min(each):.0f}–{max(each):.0f}",
                f"{ours / rate:.1f}x",
            ]
            for name, each in rates.items()
        ],
    )
    limit = statistics.median(peaks) / _products_per_post(load(resolve(None)), drawn)
    print(f"The cores' limit for its linear layers is {limit:.0f} posts/s, of which it reaches {ours / limit:.0%}")
    _agreement(scorer, drawn[:posts])


if __name__ == "__main__":
    typer.run(main)
