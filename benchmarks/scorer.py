"""The scorer beside transformers and sentence-transformers: `python -m benchmarks.scorer`."""

import random
import statistics
import time
from pathlib import Path

import numpy as np
import typer

from benchmarks.sample import DATA, archive_rows, print_table
from tocsin.app import parts
from tocsin.model.bundle import DEFAULT_BUNDLE, Bundle
from tocsin.model.cleaning import clean
from tocsin.settings import load_settings


def main(data: Path = DATA, posts: int = 2000, rounds: int = 3, seed: int = 0):
    """Each round draws new posts, so no cache helps, and all three take turns on them. Tokenisation is included."""
    import torch
    from sentence_transformers import SentenceTransformer
    from transformers import AutoTokenizer

    from tocsin.model.network import load

    distinct = sorted({clean(row["content"]) for row in archive_rows(data)} - {""})
    drawn = random.Random(seed).sample(distinct, posts * rounds + 64)
    bundle = Bundle.read(DEFAULT_BUNDLE)
    scorer = parts.scorer(load_settings(device="cpu"))
    network, tokenizer = load(str(DEFAULT_BUNDLE)).network, AutoTokenizer.from_pretrained(bundle.base)
    sentences = SentenceTransformer(bundle.base, device="cpu")

    @torch.inference_mode()
    def padded(texts):
        batches = (
            tokenizer(texts[at : at + 32], padding=True, truncation=True, max_length=128, return_tensors="pt")
            for at in range(0, len(texts), 32)
        )
        return torch.cat([network(batch["input_ids"], batch["attention_mask"]) for batch in batches]).tolist()

    runners = {
        "transformers, fp32, padded batches of 32": padded,
        "sentence-transformers": sentences.encode,
        "Tocsin": scorer.score,
    }
    rates, results = {name: [] for name in runners}, {name: [] for name in runners}
    for run in runners.values():
        run(drawn[-64:])
    for start in range(0, posts * rounds, posts):
        for name, run in runners.items():
            began = time.perf_counter()
            results[name].extend(run(drawn[start : start + posts]))
            rates[name].append(posts / (time.perf_counter() - began))

    ours = statistics.median(rates["Tocsin"])
    print_table(
        ["Runtime", "Posts/s, median", "Range", "Tocsin is faster by"],
        [
            [
                name,
                f"{statistics.median(all_):.0f}",
                f"{min(all_):.0f}–{max(all_):.0f}",
                f"{ours / statistics.median(all_):.1f}x",
            ]
            for name, all_ in rates.items()
        ],
    )
    full, _, int8 = results.values()
    expected, got = (np.array([scorer.model.flags(row) for row in rows]) for rows in (full, int8))
    errors = np.abs(np.array(full) - int8)
    print(f"Flags equal to fp32: {(expected == got).mean():.2%} of {expected.size:,}")
    print(f"Flags raised: {expected.sum()} by fp32, {got.sum()} by int8, {(expected & got).sum()} by both")
    print(f"Score error: mean {errors.mean():.4f}, p99 {np.quantile(errors, 0.99):.3f}, highest {errors.max():.3f}")


if __name__ == "__main__":
    typer.run(main)
