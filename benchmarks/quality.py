"""The default model on the posts that training never saw: `python -m benchmarks.quality`."""

from pathlib import Path

import numpy as np
import typer
from sklearn.metrics import average_precision_score, f1_score, precision_score, recall_score

from tocsin.app import parts
from tocsin.settings import load_settings
from tocsin.training.examples import SIGNALS, conflict_posts


def main(data: Path = Path("../shared/data"), model: str | None = None, validation: bool = False):
    scorer = parts.scorer(load_settings(model=model))
    posts = conflict_posts(data)[1 if validation else 2]
    scores = np.array(scorer.score([post.text for post in posts]))
    flags = np.array([scorer.model.flags(row) for row in scores])
    labels, languages = np.array([post.labels for post in posts]), np.array([post.lang for post in posts])
    rng = np.random.default_rng(0)
    print(f"{scorer.model}, {scorer.backend.name}\n")
    print("| Signal | Language | Posts | Positive | Precision | Recall | F1 (95% interval) | Average precision |")
    print("|---|---|--:|--:|--:|--:|---|--:|")
    for head, signal in enumerate(SIGNALS):
        for language in ["all", *sorted(set(languages))]:
            chosen = (languages == language) | (language == "all")
            truth, flagged = labels[chosen, head], flags[chosen, head]
            draws = rng.integers(len(truth), size=(500, len(truth)))
            low, high = np.quantile([f1_score(truth[at], flagged[at], zero_division=0) for at in draws], [0.025, 0.975])
            print(
                f"| {signal} | {language} | {len(truth)} | {truth.sum()} | {precision_score(truth, flagged):.2f} "
                f"| {recall_score(truth, flagged):.2f} | {f1_score(truth, flagged):.2f} ({low:.2f}–{high:.2f}) "
                f"| {average_precision_score(truth, scores[chosen, head]):.2f} |"
            )


if __name__ == "__main__":
    typer.run(main)
