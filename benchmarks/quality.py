"""The default model on posts that training never saw: `python -m benchmarks.quality [--teacher FOLDER]`."""

import random
from functools import cache
from pathlib import Path

import numpy as np
import typer
from sklearn.metrics import f1_score

from benchmarks.sample import DATA, print_table
from tocsin.app import parts
from tocsin.model.heads import outputs
from tocsin.settings import load_settings
from tocsin.training.default.recipe import Recipe
from tocsin.training.default.sets import HEADS, SENTIMENTS, rows
from tocsin.training.evaluation import predict
from tocsin.training.examples import Examples
from tocsin.training.metrics import measure
from tocsin.training.splits import Side

REPORTS = ("violence", "airstrike", "threat")
WAR_TOWNS = ["Aleppo", "Homs", "Idlib", "Raqqa", "Mosul", "Donetsk", "Gaza", "Kabul"]
QUIET_TOWNS = ["Tromsø", "Dunedin", "Vaduz", "Kelowna", "Oulu", "Hobart", "Zorvale", "Quennick"]
CALM = ["{} bakery reopens", "Photos from {} today", "News from {}", "Children go back to school in {}", "Rain in {}"]
VIOLENT = ["Shelling in {}", "Mortar fire wounds four in {}", "Clashes near {} overnight", "Car bomb hits {} market"]


class Measured:
    """A model's predictions for each set, made once."""

    def __init__(self, scorer, sets):
        self.scorer = scorer
        self.of = cache(lambda name: predict(scorer, Examples.of(HEADS, ((i.text, i.labels) for i in sets[name]))))
        self.languages = cache(lambda name: np.array([item.lang for item in sets[name]]))

    def part(self, name, lang=None):
        return self.of(name)[np.flatnonzero((self.languages(name) == lang) | (lang is None))]

    def row(self, name, label, lang=None):
        return next(row for row in measure(self.part(name, lang)) if row["label"] == label)

    def macro_f1(self, names, label, lang=None):
        """Over yes and no, or over the three sentiments."""
        at = [outputs(HEADS).index(each) for each in (SENTIMENTS if label == "sentiment" else [label])]
        found = [self.part(name, lang) for name in names]
        truth, flags = (np.concatenate([getattr(each, field)[:, at] for each in found]) for field in ("truth", "flags"))
        return f1_score(truth.squeeze(), flags.squeeze(), average="macro")

    def flagged(self, texts, signal):
        at = list(self.scorer.model.thresholds).index(signal)
        return np.array([self.scorer.model.flags(scores)[at] for scores in self.scorer.score(texts)])


def _figure(row, name):
    return "" if row[name] is None else f"{row[name]:.2f} ({row[f'{name}_low']:.2f}–{row[f'{name}_high']:.2f})"


def reports(model, name):
    print(f"{name}:\n")
    print_table(
        ["Signal", "Language", "Posts", "Positive", "Precision", "Recall", "F1", "Average precision"],
        [
            [
                *(signal, lang or "all", row["posts"], row["positives"]),
                *(f"{row[each]:.2f}" for each in ("precision", "recall")),
                *(_figure(row, each) for each in ("f1", "ap")),
            ]
            for signal in REPORTS
            for lang in (None, *sorted(set(model.languages(name))))
            if (row := model.row(name, signal, lang))["positives"]
        ],
    )


def against_the_teacher(models, sets):
    hate, conspiracy = (
        [name for name, items in sets.items() if set(items[0].labels) == {head}] for head in ("hate", "conspiracy")
    )
    lines = {
        f"{signal}, {name}, {what}": [model.row(name, signal)[measured] for model in models]
        for name in ("conflict posts", "archive posts")
        for signal, measured, what in zip(REPORTS, ("f1", "f1", "ap"), ("F1", "F1", "AP"), strict=True)
    }
    for label, names in (("hate", hate), ("conspiracy", conspiracy), ("sentiment", ["UMSAB"])):
        for chosen in [names, *([name] for name in names if len(names) > 1)]:
            title = (
                f"{label}, {chosen[0] if len(chosen) == 1 else 'all sets'}, {sum(len(sets[n]) for n in chosen):,} posts"
            )
            lines[f"{title}, macro-F1"] = [model.macro_f1(chosen, label) for model in models]
    for lang in sorted(set(models[0].languages("UMSAB"))):
        lines[f"sentiment, {lang}, macro-F1"] = [model.macro_f1(["UMSAB"], "sentiment", lang) for model in models]
    header = ["Figure", "Model", "Teacher"][: len(models) + 1]
    print_table(header, [[title, *(f"{value:.3f}" for value in values)] for title, values in lines.items()])


def hatecheck(model, data):
    files = {"english": data / "text/hatecheck/test_suite_cases.csv.gz"}
    for path in sorted((data / "text/hatecheck_multilingual").glob("*.csv.gz")):
        files[path.name.removeprefix("hatecheck_cases_final_").removesuffix(".csv.gz")] = path
    table = []
    for language, path in files.items():
        cases = list(rows(path, "functionality", "test_case", "label_gold"))
        kinds = (
            [case for case in cases if case["functionality"] in ("ident_neutral_nh", "ident_pos_nh")],
            [case for case in cases if case["functionality"].startswith("counter_")],
            random.Random(0).sample([case for case in cases if case["label_gold"] == "hateful"], 300),
        )
        shares = (model.flagged([case["test_case"] for case in kind], "hate").mean() for kind in kinds)
        table.append([language.title(), *(f"{share:.1%}" for share in shares)])
    print_table(["HateCheck", "Neutral and positive flagged", "Counter-speech flagged", "Hateful flagged"], table)


def place_names(model):
    table = [
        [
            kind,
            *(
                f"{model.flagged([f.format(t) for f in frames for t in towns], 'violence').mean():.0%}"
                for towns in (WAR_TOWNS, QUIET_TOWNS)
            ),
        ]
        for kind, frames in (("calm", CALM), ("violent", VIOLENT))
    ]
    print_table(["Sentences flagged as violence", "In towns known for war", "In quiet and invented towns"], table)


def feed(model, recipe, posts, show):
    later = [item.text for item in recipe.archive if item.side is Side.TEST]
    texts = np.array(random.Random(0).sample(later, posts))
    flagged = {signal: texts[model.flagged(texts.tolist(), signal)] for signal in model.scorer.model.thresholds}
    print_table(
        ["Signal", "Flags per 1,000"], [[name, f"{1000 * len(found) / posts:.1f}"] for name, found in flagged.items()]
    )
    for signal in show:
        print(*(f"{signal}\t{text}" for text in flagged[signal]), sep="\n")


def main(
    data: Path = DATA,
    model: str | None = None,
    teacher: str | None = None,
    side: Side = Side.TEST,
    feed_posts: int = 3000,
    show: list[str] | None = None,
):
    """--show SIGNAL prints the random archive posts that it flags, so that they can be judged."""
    recipe = Recipe(data)
    sets = {each.name: items for each in recipe.sets if (items := each.on(side))}
    models = [Measured(parts.scorer(load_settings(model=name)), sets) for name in [model, *filter(None, [teacher])]]
    print(f"{models[0].scorer.model}, {models[0].scorer.backend.name}\n")
    for name in ("conflict posts", "archive posts", "written posts"):
        reports(models[0], name)
    against_the_teacher(models, sets)
    if side is Side.TEST:
        hatecheck(models[0], data)
        place_names(models[0])
        feed(models[0], recipe, feed_posts, show or [])


if __name__ == "__main__":
    typer.run(main)
