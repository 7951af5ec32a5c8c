"""`train` and `evaluate`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from tocsin.cli import options
from tocsin.cli.listing import print_rows
from tocsin.cli.options import Format
from tocsin.cli.terminal import report
from tocsin.errors import InputError
from tocsin.training.plan import WINDOW_TOKENS, ClassWeights, Plan, Split

_PLAN = Plan()
_FILE_HELP = "A table with a text column, and a column for each label."


def _start(text: str, **more: Any) -> Any:
    return Option(help=text, rich_help_panel="Where to start", **more)


def _fitting(text: str, **more: Any) -> Any:
    return Option(help=text, rich_help_panel="Fitting", **more)


HowToSplit = Annotated[
    Split | None, Option(help="By default by time if there is one, else by group or author, else by text.")
]
GapDays = Annotated[int, Option(min=0, max=36_500, help="Leave out this many days before each cut of a split by time.")]
Seed = Annotated[int, Option(min=0, max=2**31, help="The same seed gives the same split and the same model.")]


def _names(labels: str) -> list[str]:
    if not (names := list(dict.fromkeys(filter(None, map(str.strip, labels.split(",")))))):
        raise InputError("--labels needs the names of columns, as in --labels violence,threat.")
    return names


def _print_measures(rows: Sequence[Mapping[str, Any]], output: Format) -> None:
    def brief(row: Mapping[str, Any], name: str) -> object:
        if (low := row.get(f"{name}_low")) is None:
            return row[name]
        return f"{row[name]:.3f}" + (f" ({low:.2f}-{row[f'{name}_high']:.2f})" if name != "base_rate" else "")

    if not rows:
        report("No row has a label, so there is nothing to measure.")
    elif output is Format.TABLE:
        header = [name for name in rows[0] if not name.endswith(("_low", "_high"))]
        print_rows(header, ([brief(row, name) for name in header] for row in rows), output)
    else:
        print_rows(list(rows[0]), (list(row.values()) for row in rows), output)


def train(
    file: Annotated[Path, Argument(help=_FILE_HELP)],
    labels: Annotated[str, Option(help="The columns to learn, as in violence,threat. Each is 1 or 0, or a class.")],
    out: Annotated[
        Path, Option("--out", "-o", help="The folder for the model. The same command resumes a stopped run.")
    ],
    encoder: Annotated[str | None, _start("A Hugging Face encoder, by hub name or folder.")] = None,
    model: Annotated[str | None, _start('Add to this trained model, or to "default", keeping its signals.')] = None,
    layers: Annotated[
        int | None, _start("Keep only this many layers. With --model, distil it into them.", min=1)
    ] = None,
    unlabelled: Annotated[Path | None, _start("More posts on which to copy the answers of --model.")] = None,
    epochs: Annotated[
        int | None, _fitting("3, or with --model 0, which fits only the heads and moves no other score.", min=0)
    ] = None,
    learning_rate: Annotated[float, _fitting("At its peak.", min=1e-9, max=1)] = _PLAN.learning_rate,
    batch_size: Annotated[int, _fitting("Posts in a step.", min=1, max=4096)] = _PLAN.batch_size,
    class_weights: Annotated[ClassWeights, _fitting("How much more a rare class counts.")] = _PLAN.class_weights,
    masking: Annotated[
        float, _fitting("The share of tokens hidden, afresh each time.", min=0, max=0.5)
    ] = _PLAN.masking,
    window_tokens: Annotated[int, _fitting("How much of a post is read at once.", min=16, max=512)] = WINDOW_TOKENS,
    split: HowToSplit = None,
    gap_days: GapDays = 0,
    seed: Seed = 0,
    device: options.OnDevice = None,
    columns: options.Columns = None,
    encoding: options.Encoding = None,
    date_order: options.DateOrder = None,
    output: options.Output = Format.TABLE,
    data_dir: options.DataDir = None,
) -> None:
    """Fine-tune a model on your labelled posts, and measure it on the tenth of them that is held out."""
    from tocsin.app import parts
    from tocsin.training.evaluation import predict
    from tocsin.training.job import Job, run
    from tocsin.training.metrics import measure

    out = out.expanduser().resolve()
    settings = options.settings(data_dir=data_dir, device=device, model=str(out))
    plan = Plan(
        epochs=epochs if epochs is not None else 0 if model and not layers else _PLAN.epochs,
        learning_rate=learning_rate,
        batch_size=batch_size,
        class_weights=class_weights,
        masking=masking,
        seed=seed,
    )
    job = Job(
        file=file,
        labels=_names(labels),
        options=options.read_options(columns, encoding, date_order),
        out=out,
        plan=plan,
        encoder=encoder,
        model=model,
        layers=layers,
        window_tokens=window_tokens,
        unlabelled=unlabelled,
        split=split,
        gap_days=gap_days,
    )
    test = run(job, settings.device)
    scorer = parts.scorer(settings)
    report(f"Serve it with --model {out}. Its signals: {', '.join(scorer.model.thresholds)}. On the test rows:")
    _print_measures(measure(predict(scorer, test)), output)


def evaluate(
    file: Annotated[Path | None, Argument(help=_FILE_HELP)] = None,
    model: options.Model = None,
    labels: Annotated[
        str | None, Option(help="By default, each of the model's that the file has a column for.")
    ] = None,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Add rows for each value of a column, such as lang.")
    ] = None,
    plots: Annotated[
        Path | None, Option("--report", metavar="FOLDER", help="Write ROC, precision-recall and calibration plots.")
    ] = None,
    audit: Annotated[bool, Option("--audit", help="Test identity mentions and misspelling instead.")] = False,
    held_out: Annotated[bool, Option("--held-out", help="Only the test rows of the split that train made.")] = False,
    split: HowToSplit = None,
    gap_days: GapDays = 0,
    seed: Seed = 0,
    device: options.OnDevice = None,
    columns: options.Columns = None,
    encoding: options.Encoding = None,
    date_order: options.DateOrder = None,
    output: options.Output = Format.TABLE,
    data_dir: options.DataDir = None,
) -> None:
    """Measure a model on labelled posts: a row for each label, with 95% intervals."""
    from tocsin.app import parts
    from tocsin.training import audits, evaluation, splits
    from tocsin.training.metrics import measure

    if not file and (plots or not audit):
        raise InputError("Name a table of labelled posts. Only --audit does without one.")
    if audit and by:
        raise InputError("--audit has a breakdown of its own. Leave out --by.")
    scorer = parts.scorer(options.settings(data_dir=data_dir, model=model, device=device))
    if not file:
        print_rows(audits.HEADER, audits.identity(scorer), output)
        return
    read = options.read_options(columns, encoding, date_order)
    table = evaluation.read_for(file, scorer.heads, _names(labels) if labels else None, read, by)
    if held_out or split or gap_days:
        table = table[splits.split(table, split, gap_days, seed)[1][splits.Side.TEST]]
    predictions = evaluation.predict(scorer, table.examples)
    if plots:
        from tocsin.training.plots import write_plots

        write_plots(predictions, plots)
        report(f"Wrote roc.png, precision-recall.png and calibration.png in {plots}.")
    if audit:
        print_rows(
            audits.HEADER, [*audits.identity(scorer), *audits.misspelling(scorer, table.examples, predictions)], output
        )
    else:
        _print_measures(
            evaluation.broken_down(predictions, by, table.column(by)) if by else measure(predictions), output
        )
