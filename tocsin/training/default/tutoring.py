"""Sentiment has few labels in each language, so a larger encoder learns it first and passes on what it finds."""

import random
from collections.abc import Sequence
from dataclasses import replace

from tocsin.model.heads import outputs
from tocsin.model.scorer import Scorer
from tocsin.training.default.sets import SENTIMENTS, Item, Kind, LabelledSet
from tocsin.training.splits import Side

TUTOR_ENCODER = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
_SPLICES = 28_000
_MORE_TWEETS = ("OSACT", "MLMA", "ToLD-Br")


def _spliced(items: Sequence[Item]) -> list[Item]:
    """The start of one post and the end of another in its language: more of the same words, in no known mood."""
    rng = random.Random(0)
    words = {lang: [item.text.split() for item in items if item.lang == lang] for lang in {item.lang for item in items}}
    found = []
    for item in rng.choices(items, k=_SPLICES):
        first, last = item.text.split(), rng.choice(words[item.lang])
        cut = rng.uniform(0.2, 0.8)
        text = " ".join(first[: round(cut * len(first))] + last[round(cut * len(last)) :])
        found.append(Item(text, {}, Side.TRAINING, item.lang))
    return found


def _judged(labelled: LabelledSet, tutor: Scorer) -> LabelledSet:
    """A training post's own label, where it has one, counts for half."""
    items, training = [item for item in labelled.items if item.side is not Side.TRAINING], labelled.on(Side.TRAINING)
    columns = [outputs(tutor.heads).index(name) for name in SENTIMENTS]
    for item, scores in zip(
        training, tutor.outputs([item.text for item in training])[:, columns].tolist(), strict=True
    ):
        shares = dict(zip(SENTIMENTS, scores, strict=True))
        if label := item.labels.get("sentiment"):
            shares = {name: (share + (name == label)) / 2 for name, share in shares.items()}
        items.append(replace(item, labels={**item.labels, "sentiment": shares}))
    return replace(labelled, items=items)


def tutored(sets: Sequence[LabelledSet], tutor: Scorer) -> list[LabelledSet]:
    moods = [item for each in sets if each.kind is Kind.SENTIMENT for item in each.on(Side.TRAINING)]
    return [
        _judged(each, tutor) if each.kind is Kind.SENTIMENT or each.name in _MORE_TWEETS else each
        for each in (*sets, LabelledSet("spliced tweets", _spliced(moods), 0.6, kind=Kind.SENTIMENT))
    ]
