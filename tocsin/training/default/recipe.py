"""The runs that make the default model: a tutor for sentiment, a 12-layer teacher, and the student that ships."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch
from msgspec.structs import replace

from tocsin.files import replacing
from tocsin.model.bundle import DEFAULT_ENCODER
from tocsin.model.cleaning import wording
from tocsin.model.heads import Head
from tocsin.model.scorer import Scorer
from tocsin.training.calibration import calibrate
from tocsin.training.default import made
from tocsin.training.default.opinions import opinion_sets
from tocsin.training.default.reports import conflict_posts, report_sets
from tocsin.training.default.sets import HEADS, Item, Kind, LabelledSet, rows, without_leaks
from tocsin.training.default.tutoring import TUTOR_ENCODER, tutored
from tocsin.training.examples import Examples
from tocsin.training.learner import Learner
from tocsin.training.plan import WINDOW_TOKENS, ClassWeights, Plan
from tocsin.training.splits import Side
from tocsin.training.trainer import train

STUDENT_LAYERS = 5
_SERVED_WINDOW_TOKENS = 64
"""In a longer one, calm sentences can drown a short report."""
_PLAN = Plan(epochs=1, learning_rate=1e-4, batch_size=32, class_weights=ClassWeights.NONE, masking=0.02, dropout=False)


@dataclass(frozen=True)
class Stage:
    """One run on labelled posts. The first three multiply the `draws` of the sets of each kind."""

    violence: float
    sentiment: float
    others: float
    epochs: int = 1
    learning_rate: float = 1e-4

    def draws(self, labelled: LabelledSet) -> float:
        scales = {Kind.VIOLENCE: self.violence, Kind.SENTIMENT: self.sentiment, Kind.OTHER: self.others}
        return labelled.draws * scales[labelled.kind]


# The large public sets come first, and posts about violence have the last word.
STAGES = (
    Stage(violence=0.25, sentiment=1.25, others=1.25),
    Stage(violence=1, sentiment=0.55, others=0.55, epochs=2, learning_rate=8e-5),
    Stage(violence=0.5, sentiment=1.4, others=0.25),
    Stage(violence=1.2, sentiment=0.5, others=0.25, learning_rate=8e-5),
    Stage(violence=1, sentiment=1.15, others=0.9, learning_rate=8e-5),
)

POLISH = Stage(violence=0.8, sentiment=1.2, others=0.45, learning_rate=7e-5)
"""For the student, on labels alone."""


def _examples(items: Sequence[Item], draws: float = 1) -> Examples:
    return Examples.of(HEADS, ((item.text, item.labels) for item in items), draws)


def _some(items: Sequence[Item], most: float) -> list[Item]:
    return random.Random(0).sample(items, min(int(most), len(items)))


def _validation(sets: Sequence[LabelledSet]) -> Examples:
    return _examples([item for each in sets for item in _some(each.on(Side.VALIDATION), each.validation)])


def _long_posts(items: Sequence[Item], count: int) -> Iterator[Item]:
    """One post among calm ones in its language, since a report counts wherever in a long post it stands."""
    rng, calm = random.Random(0), defaultdict(list)
    for item in items:
        if not any(item.labels.values()):
            calm[item.lang].append(item.text)
    for item in rng.sample(items, count):
        texts = rng.choices(calm[item.lang], k=3)
        texts[rng.randrange(len(texts))] = item.text
        yield Item(". ".join(texts), item.labels, item.side, item.lang)


class Recipe:
    def __init__(self, data: Path, device: str = "cpu") -> None:
        self._data, self._device = data, device
        conflict, periods = conflict_posts(data)
        self.archive, self._news = made.archive_posts(data, periods), made.arabic_news(data)
        self._public = [conflict, *report_sets(data), *opinion_sets(data)]

    @cached_property
    def sets(self) -> list[LabelledSet]:
        return without_leaks([*self._public, *made.made_sets(self.archive, self._news)])

    def _about_violence(self) -> list[Item]:
        return [item for each in self.sets if each.kind is Kind.VIOLENCE for item in each.on(Side.TRAINING)]

    def _unlabelled(self) -> list[Item]:
        seen = {wording(item.text) for each in self.sets for item in each.items}
        fresh = {wording(item.text): item for item in self.archive if item.side is Side.TRAINING}
        posts = [item for key, item in fresh.items() if key not in seen]
        by_language = ([post for post in posts if post.lang == lang] for lang in ("ar", "en", "ru", "uk"))
        disasters = rows(self._data / "places/idrisi.jsonl.gz", "text", "lang")
        return [
            *(
                post
                for part, most in zip(by_language, (3000, 6000, 10_000, 3000), strict=True)
                for post in _some(part, most)
            ),
            *(item for item in self._news if wording(item.text) not in seen and len(item.text) < 250),
            *_some([Item(row["text"], {}, Side.TRAINING, "ar") for row in disasters if row["lang"] == "ar"], 1500),
        ]

    def train_tutor(self, out: Path) -> None:
        umsab = next(each for each in self.sets if each.name == "UMSAB")
        training, validation = (
            Examples.of(HEADS[-1:], ((item.text, item.labels) for item in umsab.on(side)))
            for side in (Side.TRAINING, Side.VALIDATION)
        )
        learner = Learner.from_encoder(TUTOR_ENCODER, _SERVED_WINDOW_TOKENS).to(self._device)
        train(learner, training, validation, replace(_PLAN, learning_rate=4e-5), out)

    def consult(self, tutor: Scorer) -> None:
        self.sets = tutored(self.sets, tutor)

    def teach(self, stage: Stage, seed: int, start: Path | None, out: Path) -> None:
        training = _examples([])
        for each in self.sets:
            training += _examples(each.on(Side.TRAINING), stage.draws(each))
        training += _examples(list(_long_posts(self._about_violence(), 800)), stage.violence / 2)
        learner = Learner.from_bundle(start) if start else Learner.from_encoder(DEFAULT_ENCODER, WINDOW_TOKENS)
        plan = replace(_PLAN, epochs=stage.epochs, learning_rate=stage.learning_rate, seed=seed)
        train(learner.to(self._device), training, _validation(self.sets), plan, out)

    def distil(self, teacher: Path, out: Path) -> None:
        training = _examples([*self._unlabelled(), *_long_posts(self._about_violence(), 1200)])
        for each in self.sets:
            items = each.on(Side.TRAINING)
            training += _examples(
                _some(items, 1.7 * each.draws * len(items)), 1.25 if each.kind is Kind.VIOLENCE else 1
            )
        plan = replace(_PLAN, epochs=3, learning_rate=3e-4, masking=0, seed=2)
        learner = Learner.from_bundle(teacher).to(self._device)
        train(learner, training, _validation(self.sets), plan, out, STUDENT_LAYERS)

    def blend(self, student: Path, polished: Path, out: Path) -> None:
        """Halfway keeps what the labels taught of violence, and what the teacher taught of the rest."""
        learner, other = (Learner.from_bundle(folder).to(self._device) for folder in (student, polished))
        for mine, theirs in zip(learner.trained().values(), other.trained().values(), strict=True):
            mine.data.lerp_(theirs.data, 0.5)
        held_out = _validation(self.sets)
        logits, truth = learner.logits(learner.windows(held_out.texts)), torch.tensor(held_out.targets)
        calibrate(learner, logits, truth, {head.name: 1 for head in HEADS})
        # Under even odds, too many harmless mentions of a group would pass for hate.
        learner.set_heads([Head.of("hate") if head.name == "hate" else head for head in learner.heads])
        learner.bundle = replace(learner.bundle, window_tokens=_SERVED_WINDOW_TOKENS)
        with replacing(out) as draft:
            learner.save(draft, out.name)
