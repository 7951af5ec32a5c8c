"""Where a model is unfair or brittle: harmless mentions of identity groups, and misspelling."""

import random
import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from tocsin.model.scorer import Scorer
from tocsin.training.evaluation import predict
from tocsin.training.examples import Examples
from tocsin.training.metrics import Predictions, measure

HEADER = ("audit", "label", "case", "posts", "measure", "value", "low", "high", "loss")
Finding = tuple[str, str, str, int, str, object, object, object, object]

_SHARE_MISSPELT = 0.25
# Links and mentions are matched so that they are left whole.
_WORD = re.compile(r"(https?://\S*|@\w+)|[^\W\d_]{4,}")


def identity(scorer: Scorer) -> Iterator[Finding]:
    """The share flagged of harmless sentences: in all, by language and by group."""
    from scipy.stats import binomtest  # takes most of a second

    languages = tomllib.loads(Path(__file__).with_name("identities.toml").read_text(encoding="utf-8"))
    cases = [
        (lang, name, frame.format(group))
        for lang, words in languages.items()
        for name, group in zip(languages["en"]["groups"], words["groups"], strict=True)
        for frame in words["frames"]
    ]
    langs, groups, texts = map(np.array, zip(*cases, strict=True))
    flags = np.array([scorer.model.flags(scores) for scores in scorer.score(texts.tolist())])
    parts = {"all": np.ones(len(cases), bool)}
    parts |= {str(value): column == value for column in (langs, groups) for value in dict.fromkeys(column)}
    for signal, flagged in zip(scorer.model.thresholds, flags.T, strict=True):
        # With no false positive at all there is nothing to break down.
        for case, chosen in list(parts.items())[: None if flagged.any() else 1]:
            result = binomtest(int(flagged[chosen].sum()), int(chosen.sum()))
            share, low, high = (
                round(float(value), 4) for value in (result.statistic, *result.proportion_ci(method="wilson"))
            )
            yield "identity", signal, case, result.n, "false_positive_rate", share, low, high, None


def _slip(word: str, rng: random.Random) -> str:
    at = rng.randrange(1, len(word) - 1)
    before, letter, after = word[:at], word[at], word[at + 1 :]
    return before + rng.choice([after, letter * 2 + after, after[0] + letter + after[1:], rng.choice(word) + after])


def misspelt(text: str, rng: random.Random) -> str:
    """With a letter dropped, doubled, swapped or replaced in a quarter of its longer words."""
    return _WORD.sub(lambda word: word[0] if word[1] or rng.random() > _SHARE_MISSPELT else _slip(word[0], rng), text)


def misspelling(scorer: Scorer, examples: Examples, as_written: Predictions) -> Iterator[Finding]:
    rng = random.Random(0)
    damaged = replace(examples, texts=[misspelt(text, rng) for text in examples.texts])
    for before, after in zip(measure(as_written), measure(predict(scorer, damaged)), strict=True):
        for name in ("f1", "ap"):
            was, now = before[name], after[name]
            loss = round(was - now, 4) if isinstance(was, float) and isinstance(now, float) else None
            low, high = after[f"{name}_low"], after[f"{name}_high"]
            yield "misspelling", str(after["label"]), "all", len(examples), name, now, low, high, loss
