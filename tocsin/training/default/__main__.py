"""`python -m tocsin.training.default DATA WORK` leaves the default model in WORK/tocsin-default."""

import logging
from pathlib import Path

import typer

from tocsin.model.loading import load_scorer, uses_cuda
from tocsin.records import Device
from tocsin.training.default.recipe import POLISH, STAGES, Recipe


def main(data: Path, work: Path) -> None:
    """A run whose bundle is in WORK is skipped, and one that was stopped resumes."""
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("tocsin").setLevel(logging.INFO)
    recipe = Recipe(data, "cuda" if uses_cuda(Device.AUTO) else "cpu")
    if not (tutor := work / "tutor").exists():
        recipe.train_tutor(tutor)
    recipe.consult(load_scorer(str(tutor), work / "cache"))
    teacher, student, polished = None, work / "student", work / "polished"
    for at, stage in enumerate(STAGES):
        start, teacher = teacher, work / f"teacher-{at + 1}"
        if not teacher.exists():
            recipe.teach(stage, at, start, teacher)
    if teacher and not student.exists():
        recipe.distil(teacher, student)
    if not polished.exists():
        recipe.teach(POLISH, len(STAGES), student, polished)
    recipe.blend(student, polished, work / "tocsin-default")


typer.run(main)
