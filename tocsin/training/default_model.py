"""The recipe for the default model: `python -m tocsin.training.default_model DATA OUT`."""

import random
import sys
from collections.abc import Sequence
from pathlib import Path

import torch
import typer
from msgspec.structs import replace
from safetensors.torch import save
from sklearn.metrics import average_precision_score, fbeta_score

from tocsin.model.bundle import WEIGHTS_FILE, Bundle
from tocsin.model.network import PooledHeads, load_base
from tocsin.training.examples import SIGNALS, Source, conflict_posts, other_sets
from tocsin.training.fitting import Batch, adapt, batches, changes, fit

RECIPE = Bundle(
    name="tocsin-default",
    base="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    window_tokens=128,
    thresholds=dict.fromkeys(SIGNALS, 0.5),
)


# A false alarm does harm, and a live feed has far fewer reports than these posts do, so precision weighs double.
_BETA = 0.5
_THRESHOLDS = [round(0.05 * step, 2) for step in range(10, 20)]


def _validate(network: PooledHeads, held_out: Sequence[Batch]) -> tuple[float, dict[str, float]]:
    """The heads' mean average precision, and each one's best threshold."""
    with torch.no_grad():
        scores = torch.cat([network(ids, mask) for ids, mask, _ in held_out]).sigmoid()
    truth = torch.cat([targets for _, _, targets in held_out])
    merit = torch.tensor([list(fbeta_score(truth, scores >= cut, beta=_BETA, average=None)) for cut in _THRESHOLDS])
    thresholds = {signal: _THRESHOLDS[best] for signal, best in zip(SIGNALS, merit.argmax(0), strict=True)}
    return average_precision_score(truth, scores), thresholds


def train(data: Path, out: Path, epochs: int = 4, learning_rate: float = 1e-3, seed: int = 0) -> None:
    """Fit the heads on the sets under DATA. OUT always holds the epoch with the best validation score so far."""
    torch.manual_seed(seed)
    rng = random.Random(seed)
    training, validation, _ = conflict_posts(data)
    sources = [Source(training, len(training)), *other_sets(data)]
    network, tokenizer = load_base(RECIPE)
    adapt(network)
    draws = ([e for source in sources for e in rng.sample(source.examples, source.per_epoch)] for _ in range(epochs))
    plan = [batches(draw, tokenizer, rng) for draw in draws]
    held_out = batches(validation, tokenizer, rng)
    out.mkdir(parents=True, exist_ok=True)
    best = 0.0
    for epoch, loss in enumerate(fit(network, plan, learning_rate), 1):
        precision, thresholds = _validate(network, held_out)
        print(f"epoch {epoch}: loss {loss:.3f}, average precision {precision:.3f}, {thresholds}", file=sys.stderr)
        if precision > best:
            best = precision
            (out / WEIGHTS_FILE).write_bytes(save(changes(network)))
            replace(RECIPE, thresholds=thresholds).write(out)


if __name__ == "__main__":
    typer.run(train)
